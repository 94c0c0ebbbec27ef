find_library(stemmer stemmer REQUIRED)

forge_generate(packed ${PROJECT_SOURCE_DIR} cpp ${CMAKE_CURRENT_SOURCE_DIR}/model/reading.proto)
add_library(forge_packed_reading STATIC ${packed})
target_include_directories(forge_packed_reading SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(forge_packed_reading PUBLIC protobuf::libprotobuf)

forge_library(forge_claims PUBLIC forge_base absl::inlined_vector absl::node_hash_map fmt::fmt
                           PRIVATE absl::flat_hash_set absl::int128 absl::time forge_packed_reading ICU::uc ${stemmer})
file(GLOB vocabulary CONFIGURE_DEPENDS vocabulary/*.txt)
forge_embed(forge_claims forge::claims BuiltInVocabularyText ${vocabulary})
