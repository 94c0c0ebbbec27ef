pkg_check_modules(re2 REQUIRED IMPORTED_TARGET GLOBAL re2)
find_package(EXPAT REQUIRED)

forge_library(forge_run PUBLIC forge_client PRIVATE forge_platform absl::strings EXPAT::EXPAT PkgConfig::re2)
forge_embed(forge_run forge::run SummaryPatternsText ${CMAKE_CURRENT_SOURCE_DIR}/summaries.txt)
