# The program behind fit.py. It is not built unless asked for.
add_executable(forge-features EXCLUDE_FROM_ALL features.cc)
forge_configure(forge-features)
target_link_libraries(forge-features PRIVATE forge_detect nlohmann_json::nlohmann_json)
