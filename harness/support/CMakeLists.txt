target_sources(memslope_core PRIVATE
  buffer.c
  error.c
  file_replace.c
  files.c
  json.c
  map.c
  memory.c
  pool.c
  text.c
  text_file.c
  units.c
  version.c)

# glibc has it, but a conda environment puts GNU libiconv's header first.
find_package(Iconv REQUIRED)
target_link_libraries(memslope_core PUBLIC ${Iconv_LIBRARIES})
