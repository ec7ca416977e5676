target_sources(memslope_core PRIVATE case.c job_progress.c retry.c run.c)
