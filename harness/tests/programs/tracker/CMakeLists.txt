# For command/test_tracker_*.py.
test_program(elusive elusive.c LIBRARIES ${CMAKE_DL_LIBS})
test_program(crowded crowded.c LIBRARIES ${CMAKE_DL_LIBS})
test_program(resident resident.c LIBRARIES rt)
test_program(troubled troubled.c LIBRARIES rt)
test_program(fragile fragile.c LIBRARIES m -Wl,-z,now)
test_program(identifiers identifiers.c MISSING "${hdf5_missing}" LIBRARIES PkgConfig::TEST_HDF5)

add_library(program_relay MODULE relay.c)
set_target_properties(program_relay PROPERTIES OUTPUT_NAME relay)
target_compile_definitions(program_relay PRIVATE _GNU_SOURCE)
target_compile_options(program_relay PRIVATE -fno-builtin -fno-sanitize=all)
target_link_options(program_relay PRIVATE -fno-sanitize=all)
target_link_libraries(program_relay PRIVATE ${CMAKE_DL_LIBS})

# A plug-in's imports are bound at their first use, or at once.
foreach(binding lazy now)
  add_library(program_plugin_${binding} MODULE plugin.c)
  set_target_properties(program_plugin_${binding} PROPERTIES OUTPUT_NAME plugin_${binding})
  target_compile_options(program_plugin_${binding} PRIVATE -O0 -g -fno-builtin -fno-sanitize=all)
  target_link_options(program_plugin_${binding} PRIVATE -fno-sanitize=all LINKER:-z,${binding})
endforeach()
