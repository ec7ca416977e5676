/*
 * A function that can fail returns -1 or NULL and leaves one message, written where the cause was
 * first seen. The command is single-threaded, so there is one message.
 */
#ifndef MEMSLOPE_ERROR_H
#define MEMSLOPE_ERROR_H

#define PRINTF_LIKE(format_index, first_argument)                                                  \
    __attribute__((format(printf, format_index, first_argument)))

/* Each returns -1, for `return error_set(...)`. */
int error_set(const char *format, ...) PRINTF_LIKE(1, 2);
int error_set_errno(const char *format, ...) PRINTF_LIKE(1, 2); /* "text: strerror(errno)" */
int error_prefix(const char *format, ...) PRINTF_LIKE(1, 2);    /* "text: the current message" */

/* Valid until the next error. */
const char *error_message(void);

#endif
