# The daemon shares the default address and data folder, so they are a library of their own.
add_library(forge_defaults STATIC defaults.cc)
forge_configure(forge_defaults)
target_link_libraries(forge_defaults PUBLIC absl::statusor)

add_library(forge_client STATIC authorities.cc client.cc connection.cc errors.cc private_daemon.cc process.cc
                                project.cc work_tree.cc)
forge_configure(forge_client)
target_link_libraries(forge_client PUBLIC forge_proto absl::statusor
                                   PRIVATE forge_defaults forge_grpc forge_platform absl::cord absl::strings
                                           Threads::Threads)
target_compile_features(forge_client INTERFACE cxx_std_20)

add_subdirectory(input)
add_subdirectory(run)
add_subdirectory(assistant)
add_subdirectory(cli)
