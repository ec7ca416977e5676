target_sources(memslope_core PRIVATE columns.c fields.c head.c layout.c lines.c moment.c names.c number.c
                                     result.c survey.c table.c turns.c)
