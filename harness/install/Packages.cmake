# What `cpack` makes: a .tar.gz of the prefix, and a .deb where Debian's tools can work out its
# dependencies.
set(CPACK_GENERATOR TGZ)
find_program(MEMSLOPE_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(MEMSLOPE_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_FILE_NAME memslope-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_VENDOR "The memslope project")
set(CPACK_PACKAGE_CONTACT "The memslope project" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DESCRIPTION
  "memslope runs a loop, fits the slope of its heap, mappings, descriptors and
handles, names the library call that grows, and compares with a baseline.")
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps cannot see what is loaded at run time: libstdc++ demangles names.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libstdc++6")
if(MEMSLOPE_LIBUNWIND)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libunwind8")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | c-compiler, libc6-dev, pkgconf | pkg-config")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, git")

include(CPack)
