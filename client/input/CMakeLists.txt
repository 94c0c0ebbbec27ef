# Turns what people write into the API's messages. It links no gRPC, so that it can be fuzzed.
forge_library(forge_input PUBLIC forge_proto absl::statusor
                          PRIVATE absl::flat_hash_map absl::strings ICU::uc nlohmann_json::nlohmann_json)
