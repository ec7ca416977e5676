include(MemslopeSkip)
include(Sanitized.cmake)

add_subdirectory(fuzz)
if(MEMSLOPE_FUZZ)
  return()
endif()

add_subdirectory(unit)
add_subdirectory(programs)
add_subdirectory(command)
add_subdirectory(workloads)
add_subdirectory(stacks)
add_subdirectory(accuracy)
