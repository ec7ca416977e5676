target_sources(memslope_core PRIVATE climbs.c free_text.c match.c column_names.c column_stats.c columns.c fields.c interleaving.c layout.c
                                     lines.c number.c preview.c result.c table.c time_value.c)
