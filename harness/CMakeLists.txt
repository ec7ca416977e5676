find_package(Threads REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.11)

# The build tree has the layout of an install, so the command finds its helpers the same way in both.
set(MEMSLOPE_HELPER_DIR lib/memslope)
configure_file(include/memslope.h ${PROJECT_BINARY_DIR}/include/memslope.h COPYONLY)

add_library(memslope_header INTERFACE)
add_library(memslope::memslope ALIAS memslope_header)
set_target_properties(memslope_header PROPERTIES EXPORT_NAME memslope)
target_include_directories(memslope_header INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

# What every part of the harness is compiled with.
add_library(memslope_internal INTERFACE)
target_include_directories(memslope_internal INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(memslope_internal INTERFACE
  _GNU_SOURCE MEMSLOPE_VERSION="${PROJECT_VERSION}" MEMSLOPE_HELPER_DIR="${MEMSLOPE_HELPER_DIR}")
target_compile_options(memslope_internal INTERFACE
  $<$<COMPILE_LANGUAGE:C>:-Wshadow -Wstrict-prototypes>)

# The command without its main(), so that unit tests link the same code. Each folder adds its files.
add_library(memslope_core STATIC)
target_link_libraries(memslope_core PUBLIC memslope_internal PkgConfig::JANSSON m)

foreach(part support record watch symbols suppress analysis table launch measure baseline report versions cli tracker probes)
  add_subdirectory(${part})
endforeach()

include(MemslopeAddTest)

if(MEMSLOPE_TESTS)
  add_subdirectory(tests)
endif()
