forge_library(forge_render PUBLIC forge_graph PRIVATE fmt::fmt ICU::uc)
