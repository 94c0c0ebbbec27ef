# A suite that runs the binaries names them with add_dependencies.
forge_library(forge_test_support PRIVATE Threads::Threads)
target_compile_definitions(forge_test_support PUBLIC FORGE_BIN_DIR="${PROJECT_BINARY_DIR}/bin")
