/* The two kinds of device that a DLL can start. glide/dropin/windows has the other side of each. */
#pragma once

#include "link.h"
#include "settings.h"

enum { START_TIMEOUT_MS = 120 * 1000 };

struct launch {
    struct device_location device;
    const WCHAR *api, *version;
    size_t link_bytes, all_bytes; /* The picture follows the link in the shared memory. */
    struct text log_path;
    HANDLE log;           /* The device's standard error is this temporary file, until it is ready. */
    HANDLE picture_event; /* The device sets this after each picture, if it can. */
};

/* Each fills `link_handles`, and returns once the device is ready. It returns false if that never happens. */
bool launch_on_windows(struct launch *launch);
bool launch_on_linux(struct launch *launch);

/* Adds Python and the arguments with which it runs the device's script. */
void launch_add_python(const struct launch *launch, struct text *command);
/* Adds the arguments that every device takes. */
void launch_add_arguments(const struct launch *launch, const WCHAR *settings_file, struct text *command);
