pkg_check_modules(rocksdb REQUIRED IMPORTED_TARGET GLOBAL rocksdb)
find_package(PostgreSQL REQUIRED GLOBAL)

forge_library(forge_storage
  PUBLIC forge_base absl::function_ref
  PRIVATE PkgConfig::rocksdb PostgreSQL::PostgreSQL absl::cleanup absl::strings fmt::fmt Threads::Threads)
forge_embed(forge_storage forge::storage::postgres Tables1 ${CMAKE_CURRENT_SOURCE_DIR}/postgres/tables-1.sql)
