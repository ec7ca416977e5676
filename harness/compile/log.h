#ifndef MEMSLOPE_COMPILE_LOG_H
#define MEMSLOPE_COMPILE_LOG_H

/* Of a failed tool's output, the line most likely to name the cause. The caller frees it. */
char *log_telling_line(const char *log);

#endif
