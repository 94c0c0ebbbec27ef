# What `cmake --install` puts where. No installed file names the prefix, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_custom_target(installable ALL)

set(bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
configure_file(story.sh ${bin}/forge-story COPYONLY)
install(TARGETS forge-server forge-client)
install(PROGRAMS ${bin}/forge-story TYPE BIN)

set(manuals ${CMAKE_CURRENT_BINARY_DIR}/manuals)
file(GLOB generators CONFIGURE_DEPENDS manuals/*)
foreach(program forge-server forge-client forge-story)
  set(stem ${manuals}/${program})
  add_custom_command(
    OUTPUT ${stem}.1.gz ${stem}.bash
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manuals/generate.sh ${bin}/${program} ${manuals}
    DEPENDS forge-server forge-client story.sh ${generators}
    COMMENT "Writing the man page and completion of ${program}"
    VERBATIM)
  target_sources(installable PRIVATE ${stem}.1.gz)
  install(FILES ${stem}.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${stem}.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${program})
endforeach()

# systemd looks in lib, whatever the folder for libraries is.
install(FILES systemd/forge-server.service DESTINATION lib/systemd/system)
install(FILES systemd/forge-server.conf DESTINATION lib/sysusers.d)

set(proto_dir ${CMAKE_INSTALL_DATADIR}/forge/proto)
install(DIRECTORY ../proto/forge DESTINATION ${proto_dir} FILES_MATCHING PATTERN *.proto)

foreach(library client defaults grpc platform proto)
  set_target_properties(forge_${library} PROPERTIES EXPORT_NAME ${library})
  install(TARGETS forge_${library} EXPORT ForgeTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endforeach()
install(FILES ../client/client.h ../client/errors.h ../client/methods.h ../client/options.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/forge/client)
install(DIRECTORY ${PROJECT_BINARY_DIR}/generated/forge TYPE INCLUDE FILES_MATCHING PATTERN *.h)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Forge)
configure_package_config_file(ForgeConfig.cmake.in ForgeConfig.cmake INSTALL_DESTINATION ${package_dir}
                              PATH_VARS proto_dir NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(ForgeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT ForgeTargets NAMESPACE Forge:: DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ForgeConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/ForgeConfigVersion.cmake
        DESTINATION ${package_dir})

if(FORGE_WHEEL_LIBRARIES)
  install(CODE "set(toolchain [[${FORGE_WHEEL_LIBRARIES}]])
                set(programs [[$<TARGET_FILE:forge-server>]] [[$<TARGET_FILE:forge-client>]])"
          SCRIPT wheel/install.cmake COMPONENT wheel)
  install(PROGRAMS ${bin}/forge-story TYPE BIN COMPONENT wheel)
endif()

include(debian/package.cmake)
