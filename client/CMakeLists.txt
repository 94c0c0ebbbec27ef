# The daemon shares the default address and data folder, so they are a library of their own.
add_library(forge_defaults STATIC defaults.cc)
forge_configure(forge_defaults)
target_link_libraries(forge_defaults PUBLIC absl::statusor)
