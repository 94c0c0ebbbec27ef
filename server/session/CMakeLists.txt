forge_generate(records ${PROJECT_SOURCE_DIR} cpp ${CMAKE_CURRENT_SOURCE_DIR}/record.proto)
add_library(forge_records STATIC ${records})
target_link_libraries(forge_records PUBLIC forge_proto)

forge_library(forge_session
  PUBLIC forge_records forge_storage forge_detect forge_claims forge_graph forge_search absl::btree absl::flat_hash_map
         absl::flat_hash_set absl::node_hash_map
  PRIVATE forge_render absl::cleanup absl::cord absl::strings fmt::fmt ICU::uc)
