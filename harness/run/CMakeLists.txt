target_sources(memslope_core PRIVATE case.c retry.c run.c)
