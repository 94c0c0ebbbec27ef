pkg_check_modules(rocksdb REQUIRED IMPORTED_TARGET GLOBAL rocksdb)

forge_library(forge_storage
  PUBLIC forge_base absl::function_ref
  PRIVATE PkgConfig::rocksdb absl::cleanup absl::strings fmt::fmt Threads::Threads)
