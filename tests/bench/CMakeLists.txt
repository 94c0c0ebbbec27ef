# The programs behind run.sh. Only the target forge-bench builds them, so nothing else needs Google Benchmark.
pkg_check_modules(floor_rocksdb REQUIRED IMPORTED_TARGET rocksdb)

forge_generate(messages ${PROJECT_SOURCE_DIR} cpp ${CMAKE_CURRENT_SOURCE_DIR}/floor.proto)
forge_generate(stubs ${PROJECT_SOURCE_DIR} grpc ${CMAKE_CURRENT_SOURCE_DIR}/floor.proto)
add_library(forge_floor STATIC EXCLUDE_FROM_ALL ${messages} ${stubs})
target_link_libraries(forge_floor PUBLIC forge_proto PkgConfig::grpc)

add_custom_target(forge-bench)

function(forge_bench name source)
  add_executable(forge-bench-${name} EXCLUDE_FROM_ALL ${source})
  forge_configure(forge-bench-${name})
  target_link_libraries(forge-bench-${name} PRIVATE ${ARGN} Threads::Threads)
  add_dependencies(forge-bench forge-bench-${name})
endfunction()

forge_bench(core core.cc forge_allocator forge_graph forge_storage benchmark)
forge_bench(floor floor_server.cc forge_allocator forge_floor PkgConfig::floor_rocksdb PostgreSQL::PostgreSQL
            absl::synchronization)
forge_bench(load load.cc forge_floor)
forge_bench(minimal minimal_client.cc forge_floor)
