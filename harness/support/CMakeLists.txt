target_sources(memslope_core PRIVATE
  buffer.c
  error.c
  files.c
  json.c
  map.c
  memory.c
  text.c
  text_file.c
  units.c
  version.c)
