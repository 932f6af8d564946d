/* The life of a host's connection to its device. Each call runs between `session_enter` and `session_leave`. */
#pragma once

#include <stdbool.h>

/* Waits for other threads' calls, starts the device if need be, and sends any stores made through a lock.
 * False if the call must be dropped: a signal handler made it in the middle of another, or the library is unloading. */
bool session_enter(void);

/* Brings the memory behind any lock up to date, and reports errors. */
void session_leave(void);
