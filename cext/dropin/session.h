/* A session is the time in which one call has the device to itself. It lasts from `session_enter` to
 * `session_leave`. */
#pragma once

#include <stdbool.h>

/* Waits for other threads' calls, and starts the device if need be.
 * Returns false if the call must be dropped, because a signal handler made it in the middle of another or because the
 * library is unloading. */
bool session_enter(void);

/* Brings the aperture up to date, and reports errors. */
void session_leave(void);
