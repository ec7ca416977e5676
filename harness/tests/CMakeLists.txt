add_subdirectory(unit)
add_subdirectory(workloads)
add_subdirectory(stacks)
add_subdirectory(accuracy)
