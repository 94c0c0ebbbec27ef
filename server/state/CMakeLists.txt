forge_generate(records ${PROJECT_SOURCE_DIR} cpp ${CMAKE_CURRENT_SOURCE_DIR}/record.proto)
add_library(forge_records STATIC ${records})
target_link_libraries(forge_records PUBLIC forge_proto)

forge_library(forge_state PUBLIC forge_api forge_records forge_detect absl::btree absl::cleanup absl::flat_hash_map
                                 absl::flat_hash_set absl::strings fmt::fmt)
