/* The picture that a device gives a DLL to show. It follows the link in their shared memory.
 * Raise CHANNEL_VERSION with any change to this file. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "library_constants.h"

enum { PICTURE_NOTE_BYTES = 512 };

enum picture_option { MAY_OPEN_WINDOW = 1, STARTS_FULLSCREEN = 2, STARTS_SMOOTH = 4, IS_WANTED = 8 };
enum picture_shortcut { RECORD_PRESSED = 1, SCREENSHOT_PRESSED = 2 };

struct picture {
    /* The host writes these. */
    atomic_uint has_window;
    atomic_uint shortcuts;

    /* The device writes the rest. `changes` is odd while it does. */
    atomic_uint options, changes;
    uint32_t width, height;         /* Both are 0 while the card shows nothing. */
    char note[PICTURE_NOTE_BYTES];  /* This is UTF-8, to be drawn over the picture for a moment. */
    uint32_t note_count;
    uint8_t rgb[3 * MAX_SCREEN_SIDE * MAX_SCREEN_SIDE];
};
