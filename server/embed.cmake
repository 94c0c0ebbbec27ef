# Writes OUTPUT, a source file in which NAMESPACE::FUNCTION returns the text of FILES.
set(text "")
foreach(file ${FILES})
  file(READ ${file} content)
  string(APPEND text "${content}\n")
endforeach()
file(WRITE ${OUTPUT} "#include <string_view>
namespace ${NAMESPACE} {
std::string_view ${FUNCTION}() { return R\"embedded(${text})embedded\"; }
}
")
