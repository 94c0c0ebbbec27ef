find_package(OpenSSL REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-pull)

forge_library(forge_gate PUBLIC forge_engine PRIVATE forge_defaults PkgConfig::prometheus OpenSSL::SSL)
target_compile_definitions(forge_gate PUBLIC FORGE_VERSION="${PROJECT_VERSION}")
