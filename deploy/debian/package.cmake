# The .deb. Debian has another Forge, so the package takes the name that the SDKs have.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME forge-beliefs)
set(CPACK_PACKAGE_CONTACT "The Forge maintainers" CACHE STRING "The Maintainer field of the .deb")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Forge holds what LLM agents believe while they debug, says at once when the
beliefs cannot all hold, and names the one to check first.

This package has the daemon, its command line, the API's proto files and the
C++ client library.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, fonts-dejavu-core, graphviz")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, libabsl-dev, libgrpc++-dev, libprotobuf-dev, pkg-config")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/postinst ${CMAKE_CURRENT_LIST_DIR}/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# Whatever the umask of the one who builds it.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)
include(CPack)
