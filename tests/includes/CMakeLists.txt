add_test(NAME Includes.EachWrongDirectionIsRefused COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/includes_test.sh)
