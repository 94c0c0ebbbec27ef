forge_library(forge_graph PUBLIC absl::flat_hash_map absl::inlined_vector)
