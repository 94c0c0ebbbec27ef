forge_test(cli_test forge_client forge_input forge_test_support absl::strings nlohmann_json::nlohmann_json)
add_dependencies(cli_test forge-client forge-server)
target_sources(cli_test PRIVATE ../fuzz/import_fuzzer.cc)
