include(MemslopeMpi)
find_program(MEMSLOPE_PYTHON python3)

# What support.py needs to know of this build.
set(mpis "")
foreach(mpi ${MEMSLOPE_MPIS})
  string(REPLACE ";" "\", \"" environment "${MEMSLOPE_${mpi}_ENVIRONMENT}")
  list(APPEND mpis "\"${mpi}\": {\"missing\": \"${MEMSLOPE_${mpi}_MISSING}\",
    \"mpiexec\": \"${MEMSLOPE_${mpi}_MPIEXEC}\", \"environment\": [\"${environment}\"]}")
endforeach()
list(JOIN mpis ",\n  " mpis)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/mpis.json "{${mpis}}\n")

# Every test_NAME.py here is the test command.NAME.
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  string(REGEX REPLACE "^test_" "command." name ${name})
  if(MEMSLOPE_PYTHON)
    add_test(NAME ${name} COMMAND ${MEMSLOPE_PYTHON} -B ${script})
  else()
    add_test(NAME ${name} COMMAND sh -c "echo 'skipped: python3 is not installed'; exit 77")
  endif()
  set_tests_properties(${name} PROPERTIES
    LABELS command SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "MEMSLOPE_BUILD=${PROJECT_BINARY_DIR};CC=${CMAKE_C_COMPILER}")
  # Ranks spin while they wait, so an MPI test takes both cores. CTest seldom has two free
  # later on, and would leave these to run alone at the end, so the cost makes them start first.
  if(name MATCHES "mpi")
    set_tests_properties(${name} PROPERTIES LABELS "command;mpi" PROCESSORS 2 COST 90)
  elseif(name MATCHES "gpu")
    set_tests_properties(${name} PROPERTIES LABELS "command;gpu")
  endif()
endforeach()

# These spend most of their time in compilers, or starting Python. Plain ci/test leaves them to CI.
foreach(name install bisect_git scan bundle bundle_mpi scripts languages python_garbage cuda_source)
  set_property(TEST command.${name} APPEND PROPERTY LABELS slow)
endforeach()

# It builds all of memslope again, and so must not be left until last.
set_tests_properties(command.install PROPERTIES COST 100)
