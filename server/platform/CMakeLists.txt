forge_library(forge_platform PUBLIC absl::statusor)
