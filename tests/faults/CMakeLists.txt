forge_library(forge_faults PUBLIC forge_storage PRIVATE PkgConfig::rocksdb)
