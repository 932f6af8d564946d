/* Finding the device. The device itself reads all other settings. */
#pragma once

#include "text.h"

/* A value is empty if it is not known. A path that begins with a slash is one of Linux, for a program under Wine. */
struct device_location {
    struct text python, script;
    struct text settings_file; /* This file need not exist. */
};

/* Returns false if nothing says where the device is. */
bool settings_find_device(struct device_location *location);
