/* Numbers as logs and spreadsheets write them, in any locale. */
#ifndef MEMSLOPE_FIT_NUMBER_H
#define MEMSLOPE_FIT_NUMBER_H

#include <stdbool.h>

struct number {
    double value;
    double unit;  /* bytes in its size suffix, already applied to the value; 0 with none */
    int decimals; /* that are needed to write it, before the suffix */
    bool padded;  /* its fraction ends in a zero */
    bool bare;    /* it has neither a decimal mark nor a separator between thousands */
};

/* `mark` is the decimal mark, '.' or ','. The other one may separate thousands. */
bool number_parse(const char *text, char mark, struct number *number);

/* With either mark. */
bool is_number(const char *text);

/* An empty cell, or what people and programs write in place of one. */
bool is_missing(const char *text);

#endif
