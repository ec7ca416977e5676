add_executable(accuracy_judge judge.c)
target_link_libraries(accuracy_judge PRIVATE memslope_core)

# The seeds are fixed, so the outcome is too.
find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME unit.accuracy
           COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/ci/bench/accuracy/benchmark.py
                   --judge $<TARGET_FILE:accuracy_judge> --seeds 8 --first-seed 1 --jobs 1
                   --only memslope)
  set_tests_properties(unit.accuracy PROPERTIES LABELS unit)
endif()
