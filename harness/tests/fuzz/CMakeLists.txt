# Every fuzz_NAME.c here is one target. The test fuzz.NAME replays inputs/NAME through it, and
# ci/fuzz links it to libFuzzer. See docs/internals/testing.md.
file(GLOB sources CONFIGURE_DEPENDS fuzz_*.c)

if(MEMSLOPE_FUZZ AND sanitizers_missing)
  message(FATAL_ERROR "Cannot fuzz: ${sanitizers_missing}")
endif()

add_library(fuzz_support STATIC fuzz.c)
target_link_libraries(fuzz_support PUBLIC memslope_internal)

add_library(fuzz_replay STATIC replay.c)
target_link_libraries(fuzz_replay PUBLIC fuzz_support)

foreach(source ${sources})
  get_filename_component(target ${source} NAME_WE)
  string(REGEX REPLACE "^fuzz_" "" name ${target})
  if(MEMSLOPE_FUZZ)
    add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE fuzz_support memslope_core_sanitized -fsanitize=fuzzer)
  else()
    memslope_add_core_test(fuzz.${name} ${target} SOURCES ${source} LIBRARIES fuzz_replay
                           ARGUMENTS ${CMAKE_CURRENT_SOURCE_DIR}/inputs/${name})
  endif()
endforeach()
