/* Launchers, scripts and their tools inherit the preload too, but only the test is to be repeated.
 */
#ifndef MEMSLOPE_REPEAT_CHOICE_H
#define MEMSLOPE_REPEAT_CHOICE_H

#include <stdbool.h>

bool choice_is_this_program(void);

#endif
