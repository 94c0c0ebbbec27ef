forge_library(forge_graph PUBLIC absl::inlined_vector)
