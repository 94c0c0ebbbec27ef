find_package(OpenSSL REQUIRED)
find_library(GRPC_REFLECTION grpc++_reflection REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-pull)

set(health_proto ${CMAKE_CURRENT_SOURCE_DIR}/grpc/health/v1/health.proto)
forge_generate(health_messages ${CMAKE_CURRENT_SOURCE_DIR} cpp ${health_proto})
forge_generate(health_stubs ${CMAKE_CURRENT_SOURCE_DIR} grpc ${health_proto})
add_library(forge_health STATIC ${health_messages} ${health_stubs})
target_link_libraries(forge_health PUBLIC forge_grpc)

forge_library(forge_rpc
  PUBLIC forge_session forge_storage absl::statusor
  PRIVATE forge_claims forge_defaults forge_grpc forge_health ${GRPC_REFLECTION} PkgConfig::prometheus OpenSSL::SSL
          ICU::uc absl::cleanup absl::strings absl::synchronization spdlog::spdlog nlohmann_json::nlohmann_json)
target_compile_definitions(forge_rpc PUBLIC FORGE_VERSION="${PROJECT_VERSION}")

add_executable(forge-server main.cc)
forge_configure(forge-server)
target_link_libraries(forge-server PRIVATE forge_allocator forge_rpc forge_defaults CLI11::CLI11)
