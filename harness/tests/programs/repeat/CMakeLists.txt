# Programs for --repeat, none of which has a loop. The tests compile the Fortran one.
add_library(program_store SHARED store.c)
set_target_properties(program_store PROPERTIES OUTPUT_NAME store)
target_compile_options(program_store PRIVATE -g -fno-builtin -fno-sanitize=all)
target_link_options(program_store PRIVATE -fno-sanitize=all)

test_program(once once.c LIBRARIES program_store -Wl,-z,lazy)
test_program(once_no_pie once.c LIBRARIES program_store -no-pie -rdynamic OPTIONS -fno-pie)
test_program(objects objects.cpp MISSING "${cxx_missing}")
test_program(objects_no_pie objects.cpp MISSING "${cxx_missing}" LIBRARIES -no-pie OPTIONS -fno-pie)
foreach(mpi ${MEMSLOPE_MPIS})
  test_program(exchange_${mpi} exchange.c
               MISSING "${MEMSLOPE_${mpi}_MISSING}" LIBRARIES memslope_mpi::${mpi})
endforeach()
