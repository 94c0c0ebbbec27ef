find_library(stemmer stemmer REQUIRED)

# The vocabulary files become one string in the binary, in the order of their names.
file(GLOB vocabulary CONFIGURE_DEPENDS vocabulary/*.txt)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/built_in_vocabulary.cc)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${vocabulary}" -DOUTPUT=${embedded} -P ${CMAKE_CURRENT_SOURCE_DIR}/lexicon/embed.cmake
  DEPENDS ${vocabulary} lexicon/embed.cmake
  VERBATIM)

forge_generate(packed ${PROJECT_SOURCE_DIR} cpp ${CMAKE_CURRENT_SOURCE_DIR}/model/reading.proto)
add_library(forge_packed_reading STATIC ${packed})
target_include_directories(forge_packed_reading SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(forge_packed_reading PUBLIC protobuf::libprotobuf)

forge_library(forge_claims PUBLIC forge_base absl::inlined_vector absl::node_hash_map fmt::fmt
                           PRIVATE absl::flat_hash_set absl::int128 absl::time forge_packed_reading ICU::uc ${stemmer})
target_sources(forge_claims PRIVATE ${embedded})
