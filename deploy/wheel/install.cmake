# The install script of the platform wheel. It lays out bin and lib/forge-beliefs as they are to be in a Python
# environment. auditwheel would bundle the libraries too, but would then start each program through Python, which
# takes longer than most commands do.
set(home lib/forge-beliefs)
set(top $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})
file(MAKE_DIRECTORY ${top}/${home} ${top}/bin)

function(bundle file destination search_path)
  file(REAL_PATH ${file} original)
  file(COPY_FILE ${original} ${destination})
  execute_process(COMMAND strip --strip-unneeded ${destination} COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND patchelf --force-rpath --set-rpath ${search_path} ${destination} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

foreach(program ${programs})
  cmake_path(GET program FILENAME name)
  bundle(${program} ${top}/bin/${name} "$ORIGIN/../${home}")
endforeach()

# Only glibc's own are left to the system.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} RESOLVED_DEPENDENCIES_VAR libraries DIRECTORIES ${toolchain}/lib
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|util)\\.so")
set(names "")
foreach(library ${libraries})
  cmake_path(GET library FILENAME name)
  bundle(${library} ${top}/${home}/${name} "$ORIGIN")
  list(APPEND names "\"lib/${name}\"")
endforeach()

# The licence of each package from which a library came.
set(licences ${top}/${home}/licenses)
file(COPY /usr/share/doc/libstemmer0d/copyright DESTINATION ${licences}/libstemmer)
list(JOIN names "|" any_library)
string(REPLACE "+" "\\+" any_library "${any_library}")
file(GLOB records ${toolchain}/conda-meta/*.json)
foreach(record ${records})
  file(STRINGS ${record} bundled REGEX "${any_library}" LIMIT_COUNT 1)
  cmake_path(GET record STEM LAST_ONLY package)
  if(bundled OR package MATCHES "^(cli11|libboost-headers|nlohmann_json|tomlplusplus)-")
    file(READ ${record} json)
    string(JSON source GET "${json}" link source)
    string(JSON terms GET "${json}" license)
    file(APPEND ${licences}/packages.txt "${package}, from conda-forge: ${terms}\n")
    if(EXISTS ${source}/info/licenses)
      file(COPY ${source}/info/licenses/ DESTINATION ${licences}/${package})
    endif()
  endif()
endforeach()
