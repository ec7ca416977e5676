# memslope_core_sanitized: the command's code again, under AddressSanitizer and UBSan. The tracker
# and the programs that it measures cannot have them, since a sanitizer has a malloc() of its own.
include(CheckCSourceRuns)
include(CMakePushCheckState)

# clang's pointer-overflow rejects NULL + 0, which is how the end of an empty array is found.
set(sanitize -fsanitize=address,undefined,float-cast-overflow -fno-sanitize=pointer-overflow
             -fno-sanitize-recover=all)
# Without -no-pie, older runtimes crash now and then at start-up, on kernels
# that randomise 32 bits of an address.
set(sanitize_link ${sanitize} -no-pie)

set(sanitizers_missing "")
if(NOT MEMSLOPE_SANITIZE)
  set(sanitizers_missing "MEMSLOPE_SANITIZE is off")
else()
  # Only success is remembered, so that installing the runtime is enough.
  if(NOT MEMSLOPE_SANITIZERS_RUN)
    unset(MEMSLOPE_SANITIZERS_RUN CACHE)
  endif()
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_LINK_OPTIONS ${sanitize_link})
  if(NOT CMAKE_CROSSCOMPILING)
    check_c_source_runs("int main(void) { return 0; }" MEMSLOPE_SANITIZERS_RUN)
  endif()
  cmake_pop_check_state()
  if(NOT MEMSLOPE_SANITIZERS_RUN)
    set(sanitizers_missing "a program built with -fsanitize=address,undefined does not link or run \
here (apt: libclang-rt-dev for clang; it cannot run under ulimit -v or a debugger)")
  endif()
endif()

if(NOT sanitizers_missing)
  get_target_property(sources memslope_core SOURCES)
  get_target_property(libraries memslope_core LINK_LIBRARIES)
  list(FILTER libraries EXCLUDE REGEX "^::@") # CMake's notes of the folder that added one
  add_library(memslope_core_sanitized STATIC EXCLUDE_FROM_ALL ${sources})
  add_dependencies(memslope_core_sanitized memslope_packer)
  # clang-tidy would check a file once for each time that compile_commands.json lists it.
  set_target_properties(memslope_core_sanitized PROPERTIES
    UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(memslope_core_sanitized PUBLIC ${libraries})
  target_link_options(memslope_core_sanitized PUBLIC ${sanitize_link})
  # Unoptimised code compiles several times faster, and no fault is optimised away.
  target_compile_options(memslope_core_sanitized PUBLIC ${sanitize} -fno-omit-frame-pointer -g
    -U_FORTIFY_SOURCE "$<IF:$<BOOL:${MEMSLOPE_FUZZ}>,-O1;-fsanitize=fuzzer-no-link,-O0>")
  # The unit tests judge thousands of series, so there it pays.
  list(FILTER sources INCLUDE REGEX "/harness/analysis/")
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O1)
endif()

# memslope_add_core_test(NAME PROGRAM SOURCES ... [LIBRARIES ...] [ARGUMENTS ...])
# Links a program to the command's code twice, as the tests NAME and NAME.sanitized.
function(memslope_add_core_test name program)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;LIBRARIES;ARGUMENTS")
  add_executable(${program} ${arg_SOURCES})
  target_link_libraries(${program} PRIVATE ${arg_LIBRARIES} memslope_core)
  add_test(NAME ${name} COMMAND ${program} ${arg_ARGUMENTS})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 600)

  if(sanitizers_missing)
    memslope_add_skipped_test(${name}.sanitized "${sanitizers_missing}")
  else()
    add_executable(${program}_sanitized ${arg_SOURCES})
    target_link_libraries(${program}_sanitized PRIVATE ${arg_LIBRARIES} memslope_core_sanitized)
    add_test(NAME ${name}.sanitized COMMAND ${program}_sanitized ${arg_ARGUMENTS})
    set_target_properties(${program}_sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
  set_tests_properties(${name}.sanitized PROPERTIES LABELS "unit;sanitized;slow" TIMEOUT 600
    ENVIRONMENT UBSAN_OPTIONS=print_stacktrace=1)
endfunction()
