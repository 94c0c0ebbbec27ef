find_library(z3 z3 REQUIRED)
forge_library(forge_detect PUBLIC forge_claims forge_graph forge_search PRIVATE absl::flat_hash_map absl::flat_hash_set ${z3})
