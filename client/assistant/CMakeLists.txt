find_path(TOML_HEADERS toml++/toml.h REQUIRED)

forge_library(forge_assistant PUBLIC forge_client nlohmann_json::nlohmann_json PRIVATE absl::strings)
target_include_directories(forge_assistant SYSTEM PRIVATE ${TOML_HEADERS})
forge_embed(forge_assistant forge::assistant InstructionsText ${CMAKE_CURRENT_SOURCE_DIR}/instructions.md)
