forge_library(forge_base PUBLIC forge_platform absl::cleanup absl::statusor
                         PRIVATE absl::strings fmt::fmt ICU::uc nlohmann_json::nlohmann_json spdlog::spdlog)
