forge_library(forge_cli PUBLIC forge_client forge_input
                        PRIVATE forge_assistant forge_defaults forge_run absl::strings absl::str_format absl::time
                                CLI11::CLI11)
target_compile_definitions(forge_cli PRIVATE FORGE_VERSION="${PROJECT_VERSION}")

add_executable(forge-client main.cc)
forge_configure(forge-client)
target_link_libraries(forge-client PRIVATE forge_cli)
