forge_library(forge_view PUBLIC forge_state)
