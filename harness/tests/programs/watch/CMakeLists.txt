add_library(watched_linked SHARED library.c)
add_library(watched_plugin MODULE library.c)
foreach(role linked plugin)
  target_compile_definitions(watched_${role} PRIVATE ROLE=${role})
  target_compile_options(watched_${role} PRIVATE -fno-sanitize=all)
  target_link_options(watched_${role} PRIVATE -fno-sanitize=all LINKER:--build-id)
endforeach()

# Without PIE, the program is sure to hold the only live copy of the library's variable.
test_program(watched watched.c OPTIONS -fno-pie LIBRARIES -no-pie watched_linked ${CMAKE_DL_LIBS})
add_dependencies(program_watched watched_plugin)
