# memslope::fortran, in a project that has Fortran enabled. Each compiler has its own format for
# modules, so the project compiles this one itself.
if(CMAKE_Fortran_COMPILER_LOADED AND NOT TARGET memslope_fortran)
  add_library(memslope_fortran STATIC EXCLUDE_FROM_ALL "${memslope_BINDINGS_DIR}/memslope.f90")
  add_library(memslope::fortran ALIAS memslope_fortran)
  set_target_properties(memslope_fortran PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    Fortran_MODULE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/memslope_fortran")
  target_include_directories(memslope_fortran PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/memslope_fortran")
endif()
