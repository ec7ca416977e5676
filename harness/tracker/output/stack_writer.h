/* This process's stack record. Each function does nothing unless the settings ask for its work. */
#ifndef MEMSLOPE_STACK_WRITER_H
#define MEMSLOPE_STACK_WRITER_H

#include <stdbool.h>
#include <stdint.h>

/* The holder of the marks' lock calls these four. */
void stack_writer_open(void);
void stack_writer_start_loop(void);
void stack_writer_checkpoint(int64_t iteration, bool is_last);
void stack_writer_exit(void);

/* The process holds more than ever, about so many bytes. Any thread may call it. */
void stack_writer_peak(int64_t bytes);

/* A stack's number in the record, or 0. It is in the file once a flush has succeeded. */
uint32_t stack_writer_number(uint32_t id);
bool stack_writer_flush(void);

/* Writes what is new in the allocation log, unless the record is busy. Safe anywhere. */
void stack_writer_offer_log(void);

void stack_writer_after_fork(void);

#endif
