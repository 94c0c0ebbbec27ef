find_package(OpenSSL REQUIRED)

forge_generate(messages ${PROJECT_SOURCE_DIR} cpp ${CMAKE_CURRENT_SOURCE_DIR}/peer.proto)
forge_generate(stubs ${PROJECT_SOURCE_DIR} grpc ${CMAKE_CURRENT_SOURCE_DIR}/peer.proto)
add_library(forge_peer STATIC ${messages} ${stubs})
target_link_libraries(forge_peer PUBLIC forge_grpc)

forge_library(forge_cluster PUBLIC forge_engine PRIVATE forge_peer absl::flat_hash_map OpenSSL::Crypto)
