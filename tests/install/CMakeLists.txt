# An outside project cannot link the libraries of a build with sanitizers.
if(FORGE_SANITIZERS)
  return()
endif()

add_test(NAME Install.WorksUnderAnyPrefix COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prefix_test.sh ${PROJECT_BINARY_DIR})
add_test(NAME Install.TheDebIsComplete COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/deb_test.sh ${PROJECT_BINARY_DIR})
# Both write the build folder's install_manifest.txt.
set_tests_properties(Install.WorksUnderAnyPrefix Install.TheDebIsComplete PROPERTIES RESOURCE_LOCK manifest TIMEOUT 600)
