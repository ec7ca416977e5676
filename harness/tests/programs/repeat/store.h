/* A library whose state outlasts each pass. */
#ifndef STORE_H
#define STORE_H

/* The program holds a copy of this, which is the one that the library uses. */
extern int store_calls;

/* 1 at the first call in the process, then 2... */
int store_count(void);

/* An object of two blocks, 24 and 200 bytes, which is the caller's to close. */
struct store *store_open(void);
void store_close(struct store *store);

/* Keeps 96 bytes in each of the first 47 passes. */
void store_fill(void);

/* Loses 48 bytes. */
void store_leak(void);

#endif
