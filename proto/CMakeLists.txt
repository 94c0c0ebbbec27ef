# forge_proto holds the API's messages and forge_grpc its stubs, so that the core links no gRPC.
find_program(GRPC_CPP_PLUGIN grpc_cpp_plugin REQUIRED)

# forge_generate(OUT ROOT PLUGIN protos...) sets OUT to the sources that protoc makes of the protos under ROOT.
# PLUGIN is cpp or grpc.
function(forge_generate out root plugin)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated})
  set(suffix pb)
  if(plugin STREQUAL grpc)
    set(suffix grpc.pb)
  endif()
  set(sources "")
  foreach(proto ${ARGN})
    cmake_path(RELATIVE_PATH proto BASE_DIRECTORY ${root} OUTPUT_VARIABLE stem)
    cmake_path(REMOVE_EXTENSION stem)
    list(APPEND sources ${generated}/${stem}.${suffix}.cc ${generated}/${stem}.${suffix}.h)
  endforeach()
  add_custom_command(
    OUTPUT ${sources}
    COMMAND protobuf::protoc -I${root} -I${PROJECT_SOURCE_DIR}/proto --${plugin}_out=${generated}
            --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} ${ARGN}
    DEPENDS ${ARGN})
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

file(GLOB protos CONFIGURE_DEPENDS forge/v1/*.proto)
forge_generate(messages ${CMAKE_CURRENT_SOURCE_DIR} cpp ${protos})
add_library(forge_proto STATIC ${messages})
target_include_directories(forge_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>)
target_link_libraries(forge_proto PUBLIC protobuf::libprotobuf)

list(FILTER protos INCLUDE REGEX "_service\\.proto$")
forge_generate(stubs ${CMAKE_CURRENT_SOURCE_DIR} grpc ${protos})
add_library(forge_grpc STATIC ${stubs})
target_link_libraries(forge_grpc PUBLIC forge_proto $<BUILD_INTERFACE:PkgConfig::grpc>
                                        $<INSTALL_INTERFACE:PkgConfig::forge_grpc>)
