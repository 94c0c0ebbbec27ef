find_path(BOOST_HEADERS boost/beast/http.hpp REQUIRED)
find_package(OpenSSL REQUIRED)
find_program(NPM npm REQUIRED)

forge_library(forge_http PUBLIC forge_gate PRIVATE nlohmann_json::nlohmann_json OpenSSL::SSL Threads::Threads)
target_include_directories(forge_http SYSTEM PRIVATE ${BOOST_HEADERS})

# The page is bundled by npm, and each of its three files becomes a function.
set(web ${PROJECT_SOURCE_DIR}/client/web)
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/page)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${web}/src/* ${PROJECT_SOURCE_DIR}/proto/*.proto)
list(FILTER page_sources EXCLUDE REGEX "/src/generated/")
file(GLOB page_settings CONFIGURE_DEPENDS ${web}/*.*)
add_custom_command(
  OUTPUT ${bundle}/index.html ${bundle}/page.js ${bundle}/page.css
  COMMAND ${CMAKE_COMMAND} -E env PROTOC=$<TARGET_FILE:protobuf::protoc> ${CMAKE_CURRENT_SOURCE_DIR}/bundle.sh ${bundle}
  WORKING_DIRECTORY ${web}
  DEPENDS ${page_sources} ${page_settings} bundle.sh
  COMMENT "Bundling the page"
  VERBATIM)
forge_embed(forge_http forge::http PageHtml ${bundle}/index.html)
forge_embed(forge_http forge::http PageScript ${bundle}/page.js)
forge_embed(forge_http forge::http PageStyle ${bundle}/page.css)
