pkg_check_modules(rocksdb REQUIRED IMPORTED_TARGET GLOBAL rocksdb)

forge_library(forge_storage
  PUBLIC absl::function_ref absl::status absl::statusor
  PRIVATE PkgConfig::rocksdb absl::cleanup absl::strings fmt::fmt Threads::Threads)
