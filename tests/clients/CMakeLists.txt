# The C++ client's part in scenarios.toml, which tests/clients.sh runs.
add_executable(scenario-driver driver.cc)
forge_configure(scenario-driver)
target_compile_options(scenario-driver PRIVATE -O0)
target_link_libraries(scenario-driver PRIVATE forge_client nlohmann_json::nlohmann_json)
set_target_properties(scenario-driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
