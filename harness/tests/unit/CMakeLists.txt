pkg_check_modules(CHECK IMPORTED_TARGET check)

# Every test_NAME.c here is one Check program, linked to the command's code, and the test unit.NAME.
file(GLOB sources CONFIGURE_DEPENDS test_*.c)

if(NOT CHECK_FOUND)
  memslope_add_skipped_test(unit "Check is not installed (apt: check)")
  set_tests_properties(unit PROPERTIES LABELS unit)
  return()
endif()

add_library(unit_main STATIC unit.c)
target_link_libraries(unit_main PUBLIC memslope_internal PkgConfig::CHECK)
target_include_directories(unit_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(unit_main PUBLIC UNIT_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/../fixtures")

foreach(source ${sources})
  get_filename_component(target ${source} NAME_WE)
  string(REGEX REPLACE "^test_" "unit." name ${target})
  memslope_add_core_test(${name} ${target} SOURCES ${source} LIBRARIES unit_main)
endforeach()
