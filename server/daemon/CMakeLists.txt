add_executable(forge-server main.cc daemon.cc stores.cc)
forge_configure(forge-server)
target_link_libraries(forge-server PRIVATE forge_allocator forge_cluster forge_http forge_rpc forge_defaults CLI11::CLI11)
