/* Passing errors to the host's callback. */
#pragma once

#include "transport.h"

/* Call these within a session. A raised error is delivered as the call returns. */
__attribute__((format(printf, 2, 3))) void errors_raise(bool is_fatal, const char *format, ...);
bool errors_take(struct error *error);

extern struct error raised_error; /* Its message is empty if there is none. */

static inline bool errors_are_waiting(void)
{
    return raised_error.message[0] || transport_has_error();
}

/* Call these outside a session. */
void errors_deliver(const struct error *error);
void errors_print(const struct error *error);

bool errors_have_callback(void);
