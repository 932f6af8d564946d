/* Errors on their way to the host's callback. */
#pragma once

#include "channel.h"

/* Within a session: the error is delivered as the call returns. */
__attribute__((format(printf, 2, 3))) void errors_raise(bool is_fatal, const char *format, ...);
bool errors_take(struct error *error);

/* Outside a session. */
void errors_deliver(const struct error *error);
void errors_print(const struct error *error);

bool errors_have_callback(void);
