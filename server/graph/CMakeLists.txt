forge_library(forge_graph)
