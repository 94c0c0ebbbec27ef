forge_library(forge_search PUBLIC forge_claims absl::flat_hash_map absl::function_ref PRIVATE ICU::uc)
