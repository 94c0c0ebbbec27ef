forge_library(forge_engine PUBLIC forge_write forge_query forge_storage absl::node_hash_map)
