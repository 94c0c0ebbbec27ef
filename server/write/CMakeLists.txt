forge_library(forge_write PUBLIC forge_view)
