# Programs for --tick-on and --tick-every. The tests compile the Fortran ones.
test_program(timed timed.c LIBRARIES stepped_clock)
test_program(spike spike.c LIBRARIES stepped_clock)

set(missing "--tick-on needs x86-64 or AArch64")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|aarch64)$")
  set(missing "")
  add_library(program_callee SHARED callee.c)
  add_library(program_plugin MODULE plugin.c)
  target_link_libraries(program_plugin PRIVATE program_callee)
  target_link_options(program_callee PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/callee.map)
  foreach(name callee plugin)
    set_target_properties(program_${name} PROPERTIES OUTPUT_NAME ${name})
    target_compile_options(program_${name} PRIVATE -O0 -fno-sanitize=all)
    target_link_options(program_${name} PRIVATE -fno-sanitize=all LINKER:-z,lazy)
  endforeach()
endif()

set(caller caller.c MISSING "${missing}" LIBRARIES program_callee m)
test_program(caller ${caller} -Wl,-z,lazy)
test_program(caller_marked ${caller} OPTIONS -DMARKED)
test_program(caller_relro ${caller} -Wl,-z,relro,-z,now OPTIONS -fno-plt)
test_program(caller_no_pie ${caller} -no-pie -Wl,-z,lazy OPTIONS -fno-pie)
test_program(host host.c MISSING "${missing}" LIBRARIES ${CMAKE_DL_LIBS})
foreach(mpi ${MEMSLOPE_MPIS})
  test_program(duplicate_${mpi} duplicate.c
               MISSING "${missing}${MEMSLOPE_${mpi}_MISSING}" LIBRARIES memslope_mpi::${mpi})
endforeach()
