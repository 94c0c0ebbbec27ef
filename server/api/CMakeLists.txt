forge_library(forge_api PUBLIC forge_base forge_proto PRIVATE absl::cord fmt::fmt)
