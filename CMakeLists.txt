cmake_minimum_required(VERSION 3.25)
project(forge VERSION 0.1.0 DESCRIPTION "A belief graph for agents that debug" LANGUAGES C CXX)

option(FORGE_BUILD_TESTS "Build the tests" ON)
option(FORGE_WERROR "Treat warnings as errors" OFF)
set(FORGE_SANITIZERS "" CACHE STRING "A value for -fsanitize, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(FORGE_SANITIZERS)
  add_compile_options(-fsanitize=${FORGE_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${FORGE_SANITIZERS})
  add_compile_options(-pthread -DFMT_SHARED)  # Targets that share precompiled headers must agree on these.
endif()
add_link_options(LINKER:--as-needed)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(absl CONFIG REQUIRED)
# From version 22 only Protobuf's own package knows what it needs of Abseil. Debian's has none.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED)
endif()
find_package(fmt CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
pkg_check_modules(grpc REQUIRED IMPORTED_TARGET GLOBAL grpc++)

# The daemon's allocator. The sanitizers bring their own.
add_library(forge_allocator INTERFACE)
if(NOT FORGE_SANITIZERS)
  find_library(JEMALLOC jemalloc REQUIRED)
  target_link_libraries(forge_allocator INTERFACE ${JEMALLOC})
endif()

file(GLOB_RECURSE layered CONFIGURE_DEPENDS server/*.h server/*.cc storage/*.h storage/*.cc)
file(GLOB library CONFIGURE_DEPENDS client/*.h client/*.cc client/*/*.h client/*/*.cc client/cli/*/*.cc)
add_custom_command(
  OUTPUT includes.checked
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/server/check_includes.cmake
  COMMAND ${CMAKE_COMMAND} -E touch includes.checked
  DEPENDS ${layered} ${library} server/check_includes.cmake
  COMMENT "Checking the direction of includes"
  VERBATIM)
add_custom_target(check-includes DEPENDS includes.checked)

# Gives a target of ours its include root, its warnings and the check of includes.
function(forge_configure target)
  add_dependencies(${target} check-includes)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           $<$<BOOL:${FORGE_WERROR}>:-Werror>)
  if(FORGE_SANITIZERS)
    target_precompile_headers(${target} REUSE_FROM forge_common_headers)
  endif()
endfunction()

# forge_library(NAME [PUBLIC libs...] [PRIVATE libs...]) builds every .cc under the calling folder but main.cc.
function(forge_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(${name} STATIC ${sources})
  forge_configure(${name})
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# Gives a target a function that returns the text of some files, joined in the order given.
function(forge_embed target namespace function)
  set(script ${PROJECT_SOURCE_DIR}/server/embed.cmake)
  add_custom_command(
    OUTPUT ${function}.cc
    COMMAND ${CMAKE_COMMAND} "-DFILES=${ARGN}" -DOUTPUT=${function}.cc -DNAMESPACE=${namespace} -DFUNCTION=${function}
            -P ${script}
    DEPENDS ${ARGN} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cc)
endfunction()

add_subdirectory(proto)
if(FORGE_SANITIZERS)
  file(CONFIGURE OUTPUT nothing.cc CONTENT "")
  add_library(forge_common_headers OBJECT ${PROJECT_BINARY_DIR}/nothing.cc)
  target_link_libraries(forge_common_headers PRIVATE forge_proto)
  target_precompile_headers(forge_common_headers PRIVATE .ci/common_headers.h)
  include_directories(SYSTEM ${PROJECT_BINARY_DIR}/generated)
endif()
add_subdirectory(storage)
foreach(part platform base api graph claims search detect render state view write query engine gate rpc http cluster
             daemon)
  add_subdirectory(server/${part})
endforeach()
add_subdirectory(client)
add_subdirectory(deploy)

if(FORGE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
