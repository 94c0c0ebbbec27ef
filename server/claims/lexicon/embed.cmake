# Writes OUTPUT, a source file that holds the text of FILES.
set(text "")
foreach(file ${FILES})
  file(READ ${file} content)
  string(APPEND text "${content}\n")
endforeach()
file(WRITE ${OUTPUT} "#include <string_view>
namespace forge::claims {
std::string_view BuiltInVocabularyText() { return R\"vocabulary(${text})vocabulary\"; }
}
")
