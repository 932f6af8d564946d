#include "errors.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "exports.h"
#include "transport.h"

static _Atomic GrErrorCallbackFnc_t host_callback;
static struct error raised;

void grErrorSetCallback(GrErrorCallbackFnc_t callback)
{
    host_callback = callback;
}

bool errors_have_callback(void)
{
    return host_callback;
}

void errors_raise(bool is_fatal, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(raised.message, sizeof raised.message, format, values);
    va_end(values);
    raised.fatal = is_fatal;
}

bool errors_take(struct error *error)
{
    if (!raised.message[0])
        return transport_take_error(error);
    *error = raised;
    raised.message[0] = '\0';
    return true;
}

void errors_print(const struct error *error)
{
    dprintf(STDERR_FILENO, "glide: %s\n", error->message);
}

void errors_deliver(const struct error *error)
{
    GrErrorCallbackFnc_t callback = host_callback;
    if (callback)
        callback(error->message, error->fatal);
    else
        errors_print(error);
}
