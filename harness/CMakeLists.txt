# The build tree has the layout of an install, so the command finds its helpers the same way in both.
set(MEMSLOPE_HELPER_DIR lib/memslope)
configure_file(include/memslope.h ${PROJECT_BINARY_DIR}/include/memslope.h COPYONLY)
configure_file(bindings/memslope.f90 ${PROJECT_BINARY_DIR}/share/memslope/memslope.f90 COPYONLY)
configure_file(bindings/memslope.py ${PROJECT_BINARY_DIR}/share/memslope/memslope.py COPYONLY)

add_library(memslope_header INTERFACE)
add_library(memslope::memslope ALIAS memslope_header)
set_target_properties(memslope_header PROPERTIES EXPORT_NAME memslope)
target_include_directories(memslope_header INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

set(memslope_BINDINGS_DIR ${CMAKE_CURRENT_SOURCE_DIR}/bindings CACHE INTERNAL "")
include(MemslopeAddTest)
include(MemslopeFortran)

if(memslope_MISSING)
  return()
endif()
find_package(Threads REQUIRED)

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

foreach(part support model record watch symbols suppress compile launch holders measure analysis fit baseline
             run versions sweep report bundle doctor cli tracker probes)
  add_subdirectory(${part})
endforeach()

# Neither a multi-configuration generator nor a project that fetches memslope may move or rename
# these. Link-time optimisation would lose the tracker's symbol versions.
get_property(probes GLOBAL PROPERTY MEMSLOPE_PROBES)
get_target_property(helpers memslope MANUALLY_ADDED_DEPENDENCIES)
set(programs memslope ${helpers} ${probes} memslope_packer)
set_target_properties(${programs} memslope_core PROPERTIES UNITY_BUILD OFF)
foreach(config ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
  string(TOUPPER ${config} config)
  set_target_properties(${programs} PROPERTIES
    ${config}_POSTFIX ""
    RUNTIME_OUTPUT_DIRECTORY_${config} ${PROJECT_BINARY_DIR}/${MEMSLOPE_HELPER_DIR}
    LIBRARY_OUTPUT_DIRECTORY_${config} ${PROJECT_BINARY_DIR}/${MEMSLOPE_HELPER_DIR})
  set_target_properties(memslope PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY_${config} ${PROJECT_BINARY_DIR}/bin)
  set_target_properties(memslope_tracker PROPERTIES INTERPROCEDURAL_OPTIMIZATION_${config} OFF)
endforeach()
set_target_properties(memslope_tracker PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)

if(MEMSLOPE_INSTALL)
  add_subdirectory(install)
endif()

if(MEMSLOPE_TESTS)
  add_subdirectory(tests)
endif()
