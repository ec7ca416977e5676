pkg_check_modules(LIBARCHIVE REQUIRED IMPORTED_TARGET GLOBAL libarchive>=3.2)

target_sources(memslope_core PRIVATE
  bundle.c
  evidence.c
  identity.c
  issue.c
  script.c
  scrub.c
  tarball.c)
target_link_libraries(memslope_core PUBLIC PkgConfig::LIBARCHIVE)

# These are packed as text, and never compiled here.
include(MemslopeEmbed)
memslope_embed(packed_header ../include/memslope.h)
memslope_embed(packed_meter packed/memslope_meter.c)
memslope_embed(packed_script packed/run.sh)
