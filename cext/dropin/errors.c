#include "errors.h"

#include <stdarg.h>
#include <stdio.h>

#include "exports.h"

static _Atomic GrErrorCallbackFnc_t host_callback;
struct error raised_error;

void FX_CALL grErrorSetCallback(GrErrorCallbackFnc_t callback)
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
    vsnprintf(raised_error.message, sizeof raised_error.message, format, values);
    va_end(values);
    raised_error.fatal = is_fatal;
}

bool errors_take(struct error *error)
{
    if (!raised_error.message[0])
        return transport_take_error(error);
    *error = raised_error;
    raised_error.message[0] = '\0';
    return true;
}

void errors_print(const struct error *error)
{
    char line[sizeof "glide: \n" + ERROR_BYTES];
    snprintf(line, sizeof line, "glide: %.*s\n", ERROR_BYTES, error->message);
    os_print_error(line);
}

void errors_deliver(const struct error *error)
{
    GrErrorCallbackFnc_t callback = host_callback;
    if (callback)
        callback(error->message, error->fatal);
    else
        errors_print(error);
}
