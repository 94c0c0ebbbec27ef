forge_test(daemon_test forge_health forge_faults forge_test_support absl::cleanup absl::strings nlohmann_json::nlohmann_json)
add_dependencies(daemon_test forge-server)
