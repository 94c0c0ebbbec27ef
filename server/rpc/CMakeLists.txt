find_library(GRPC_REFLECTION grpc++_reflection REQUIRED)

set(health_proto ${CMAKE_CURRENT_SOURCE_DIR}/grpc/health/v1/health.proto)
forge_generate(health_messages ${CMAKE_CURRENT_SOURCE_DIR} cpp ${health_proto})
forge_generate(health_stubs ${CMAKE_CURRENT_SOURCE_DIR} grpc ${health_proto})
add_library(forge_health STATIC ${health_messages} ${health_stubs})
target_link_libraries(forge_health PUBLIC forge_grpc)

forge_library(forge_rpc PUBLIC forge_gate PRIVATE forge_grpc forge_health ${GRPC_REFLECTION} absl::synchronization)
if(grpc_VERSION VERSION_LESS 1.65)
  target_compile_definitions(forge_rpc PRIVATE FORGE_GRPC_HAS_OWN_LOG)
endif()
