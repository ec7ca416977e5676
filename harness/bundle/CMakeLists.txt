target_sources(memslope_core PRIVATE
  bundle.c
  contents.c
  identity.c
  issue.c
  script.c
  scrub.c
  sources.c
  subject.c
  tarball.c)

add_library(memslope_packer MODULE packer.c)
target_link_libraries(memslope_packer PRIVATE memslope_internal PkgConfig::LIBARCHIVE)
set_target_properties(memslope_packer PROPERTIES
  OUTPUT_NAME memslope-packer
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${MEMSLOPE_HELPER_DIR})
add_dependencies(memslope_core memslope_packer)

# These are packed as text, and never compiled here.
include(MemslopeEmbed)
memslope_embed(packed_header ../include/memslope.h)
memslope_embed(packed_fortran_marks ../bindings/memslope.f90)
memslope_embed(packed_python_marks packed/meter_marks.py)
memslope_embed(packed_meter packed/memslope_meter.c)
memslope_embed(packed_host packed/memslope_host.c)
foreach(file handlers.c host.h image.c mpi.c passes.c repeater.h streams.c surroundings.c)
  string(MAKE_C_IDENTIFIER packed_${file} symbol)
  memslope_embed(${symbol} ../tracker/repeat/repeater/${file})
endforeach()
memslope_embed(packed_script packed/run.sh)
