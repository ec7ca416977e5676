/* The supervisor's socket, at which the trackers of its rank ask for looks. */
#ifndef MEMSLOPE_HOLDERS_SERVICE_H
#define MEMSLOPE_HOLDERS_SERVICE_H

/* Puts its name in the environment, and returns it to be polled; or -1 if there are to be none. */
int service_open(void);

/* Answers one request. */
void service_answer(int listener);

#endif
