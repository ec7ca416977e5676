add_executable(accuracy_judge judge.c)
target_link_libraries(accuracy_judge PRIVATE memslope_core)

# The seeds are fixed, so the outcome is too.
find_program(MEMSLOPE_PYTHON python3)
if(MEMSLOPE_PYTHON)
  add_test(NAME unit.accuracy
           COMMAND ${MEMSLOPE_PYTHON} -B ${PROJECT_SOURCE_DIR}/ci/bench/accuracy/benchmark.py
                   --judge $<TARGET_FILE:accuracy_judge> --seeds 8 --first-seed 1 --jobs 1
                   --only memslope)
  set_tests_properties(unit.accuracy PROPERTIES LABELS unit)
endif()
