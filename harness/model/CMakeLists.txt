target_sources(memslope_core PRIVATE
  baseline.c libraries.c library_table.c metrics.c options.c result.c result_files.c verdict.c
  runtimes.c
  schema/baseline.c schema/read.c schema/result.c schema/suite.c schema/sweep.c
  schema/texts.c schema/write.c)
