/*
 * Questions to the kernel, as raw system calls: libc's are cancellation points, and I/O profilers
 * wrap them. These set errno.
 */
#ifndef MEMSLOPE_KERNEL_H
#define MEMSLOPE_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Not /proc/self, which goes blank when the main thread exits before the others. */
#define PROC_SELF "/proc/thread-self/"

int kernel_open(const char *path, int flags);
ssize_t kernel_read(int fd, void *buffer, size_t size);
bool kernel_file_may_reach(uint64_t size); /* past ulimit -f, SIGXFSZ would kill the program */
ssize_t kernel_write_at(int fd, const void *bytes, size_t size, uint64_t offset);
void kernel_close(int fd);

/* A short file, as a string. */
bool kernel_read_text(const char *path, char *text, size_t size);

/* Copies from an address that may have been unmapped. */
bool kernel_peek(uintptr_t address, void *copy, size_t size);

/* Visits each entry but the hidden ones, with the folder's descriptor. False if that fails. */
bool kernel_visit_folder(const char *path, void (*visit)(int fd, const char *name, void *context),
                         void *context);

/* -1 if the kernel will not say. */
int64_t kernel_count_descriptors(void);
int64_t kernel_count_threads(void);
int64_t kernel_bytes_written(void); /* to files, by the program and not by kernel_write_at() */

int64_t kernel_nanoseconds(void);

/* The thread's CPU time, by which a busy machine does not make work look dear. */
int64_t kernel_thread_nanoseconds(void);

#endif
