forge_library(forge_query PUBLIC forge_view PRIVATE forge_render)
