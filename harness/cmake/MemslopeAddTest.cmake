# memslope_add_test(NAME name COMMAND program [arg...] [REPEAT] [RANKS n] [BASELINE file]
#                   [OPTIONS option...])
#
# Adds a CTest test that runs the program under `memslope run`. The program may be a target.
# REPEAT is for a program without marks: each run of its main is an iteration.
# A relative BASELINE is taken from the current source folder. Status 77 counts as skipped.
if(POLICY CMP0174) # RANKS "${n}" may be empty
  cmake_policy(SET CMP0174 NEW)
endif()
include("${CMAKE_CURRENT_LIST_DIR}/MemslopeSkip.cmake")

function(memslope_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "REPEAT" "NAME;RANKS;BASELINE" "COMMAND;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "memslope_add_test: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT DEFINED arg_NAME OR NOT DEFINED arg_COMMAND)
    message(FATAL_ERROR "memslope_add_test: NAME and COMMAND are required")
  endif()

  if(NOT TARGET memslope::command AND memslope_MISSING)
    memslope_add_skipped_test("${arg_NAME}" "memslope needs ${memslope_MISSING}")
    return()
  endif()

  list(POP_FRONT arg_COMMAND program)
  if(TARGET "${program}")
    # Where memslope is part of the build, building the program is then enough to run its test.
    get_target_property(command memslope::command ALIASED_TARGET)
    get_target_property(aliased "${program}" ALIASED_TARGET)
    if(command AND NOT aliased)
      add_dependencies("${program}" ${command})
    endif()
    set(program "$<TARGET_FILE:${program}>")
  endif()
  if(arg_REPEAT)
    list(APPEND arg_OPTIONS --repeat)
  endif()
  if(arg_RANKS)
    list(APPEND arg_OPTIONS -n ${arg_RANKS})
  endif()
  if(arg_BASELINE)
    get_filename_component(baseline "${arg_BASELINE}" ABSOLUTE)
    list(APPEND arg_OPTIONS --baseline "${baseline}")
  endif()

  add_test(NAME "${arg_NAME}"
           COMMAND memslope::command run ${arg_OPTIONS} -- "${program}" ${arg_COMMAND})
  set_tests_properties("${arg_NAME}" PROPERTIES SKIP_RETURN_CODE 77)
  if(arg_RANKS)
    set_tests_properties("${arg_NAME}" PROPERTIES PROCESSORS ${arg_RANKS})
  endif()
endfunction()
