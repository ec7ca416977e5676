# add_reproducer(SOURCE LIBRARY [RANKS n] [LAUNCHES n] [VARIANTS "arguments"...] [RECORD option...]
#                [ONLY mpi] [NO_PIE] [NO_DEFAULT] [BASELINE_OPTIONAL])
#
# Builds SOURCE against a library from Libraries.cmake, and adds a test of its default loop and of
# each variant. docs/internals/contributing.md describes the keywords.
include(CheckPIESupported)
include(MemslopeProcessors)
include(MemslopeSkip)
check_pie_supported()

# As a glob, so that a newly recorded baseline is noticed.
file(GLOB baselines CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/baselines/*.json")
set(results "${CMAKE_CURRENT_BINARY_DIR}/results")
file(MAKE_DIRECTORY "${results}")

# Sooner than CTest's, which would kill memslope before it could report on a library that hangs.
set(timeout --timeout 280)

# For ci/matrix, which runs the cases on other releases: one word a line, as for `ci/suite --update`.
set(catalogue "${CMAKE_CURRENT_BINARY_DIR}/catalogue")
file(REMOVE_RECURSE "${catalogue}")
function(write_words file)
  list(JOIN ARGN "\n" lines)
  file(WRITE "${file}" "${lines}\n")
endfunction()

function(write_mpi_environment file mpi MEMSLOPE_openmpi_VERSION)
  memslope_mpi_environment(${mpi} environment)
  write_words("${catalogue}/environments/${file}" ${environment})
endfunction()
write_mpi_environment(mpich mpich "")
write_mpi_environment(openmpi-4 openmpi 4)
write_mpi_environment(openmpi-5 openmpi 5)

# These two see the variables of add_reproducer().
function(add_reproducer_test variant)
  string(STRIP "${stem} ${variant}" case)
  string(MAKE_C_IDENTIFIER "${case}" case)
  set(name ${case}${suffix})
  set(baseline "${PROJECT_SOURCE_DIR}/baselines/${case}.json")
  separate_arguments(arguments UNIX_COMMAND "${variant}")

  set(compile "${CMAKE_CURRENT_SOURCE_DIR}/${source}")
  if(arg_NO_PIE)
    list(APPEND compile --cflags=-no-pie)
  endif()
  write_words("${catalogue}/${library}/${name}" ${compile} ${launch} --baseline "${baseline}"
              --record ${arg_RECORD} -- ${arguments})

  if(missing)
    memslope_add_skipped_test(${name} "${missing}")
  else()
    set(options --baseline "${baseline}" --strict)
    if(arg_BASELINE_OPTIONAL AND NOT baseline IN_LIST baselines)
      set(options ${arg_RECORD})
    endif()
    memslope_add_test(NAME ${name} COMMAND ${target} ${arguments}
                      OPTIONS ${launch} ${options} ${timeout} --json "${results}/${name}.json"
                              --source "${CMAKE_CURRENT_SOURCE_DIR}/${source}")

    # What `ci/suite --update` passes to `memslope run` instead, one word a line.
    write_words("${CMAKE_CURRENT_BINARY_DIR}/record/${name}"
                ${launch} ${timeout} --update-baseline --baseline "${baseline}" ${arg_RECORD})
  endif()

  set_tests_properties(${name} PROPERTIES LABELS "${${build}_labels}" TIMEOUT 300
                                          ENVIRONMENT "${environment}")
  if(arg_RANKS)
    # Every launch binds its ranks to the first cores, however many there are. So these run one at
    # a time, and the cost makes them start first.
    set_tests_properties(${name} PROPERTIES
      PROCESSORS ${arg_RANKS} RESOURCE_LOCK first_cores COST 80)
  endif()
endfunction()

function(add_reproducer_build suffix environment)
  set(build ${library}${suffix})
  set(target ${stem}${suffix})
  set(missing "${${build}_missing}")

  if(NOT missing AND NOT TARGET ${target})
    add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE memslope::memslope ${${build}_target})
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ${pie})
  endif()
  if(NOT missing AND processors GREATER 0 AND arg_RANKS GREATER processors)
    set(missing "needs ${arg_RANKS} processors: ranks that share one take minutes")
  endif()

  if(NOT arg_NO_DEFAULT)
    add_reproducer_test("")
  endif()
  foreach(variant IN LISTS arg_VARIANTS)
    add_reproducer_test("${variant}")
  endforeach()
endfunction()

function(add_reproducer source library)
  cmake_parse_arguments(PARSE_ARGV 2 arg "NO_PIE;NO_DEFAULT;BASELINE_OPTIONAL"
                        "RANKS;LAUNCHES;ONLY" "VARIANTS;RECORD")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "add_reproducer: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  get_filename_component(stem ${source} NAME_WE)
  set(pie ON)
  if(arg_NO_PIE)
    set(pie OFF)
  endif()
  set(launch "")
  if(arg_RANKS)
    list(APPEND launch -n ${arg_RANKS})
  endif()
  if(arg_LAUNCHES)
    list(APPEND launch --launches ${arg_LAUNCHES})
  endif()
  set(mpis ${MEMSLOPE_MPIS})
  if(arg_ONLY)
    set(mpis ${arg_ONLY})
  endif()

  if(DEFINED ${library}_target)
    add_reproducer_build("" "")
    return()
  endif()
  foreach(mpi IN LISTS mpis)
    if(NOT DEFINED ${library}.${mpi}_target)
      message(FATAL_ERROR "add_reproducer: Libraries.cmake has no ${library} or ${library}.${mpi}")
    endif()
    add_reproducer_build(.${mpi} "${MEMSLOPE_${mpi}_ENVIRONMENT}")
  endforeach()
endfunction()
