target_sources(memslope_core PRIVATE
  command.c environment.c folder.c gather.c once.c schedule.c sweep.c worker.c workers.c)
