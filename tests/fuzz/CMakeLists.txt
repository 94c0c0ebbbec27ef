# The libFuzzer targets, which only the preset "fuzz" builds.
if(NOT FORGE_SANITIZERS MATCHES fuzzer)
  return()
endif()

add_custom_target(fuzzers)

function(forge_fuzzer name)
  add_executable(${name} ${name}.cc)
  forge_configure(${name})
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endfunction()

forge_fuzzer(import_fuzzer forge_input)
forge_fuzzer(notation_fuzzer forge_claims ICU::uc)
forge_fuzzer(reader_fuzzer forge_detect ICU::uc)
