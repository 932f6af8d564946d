/* Showing the card's picture in the game's window, or else in one of our own.
 *
 * A thread does this while a screen is open. So the game neither waits for the scaling, nor has to handle messages
 * for its last frame to appear. The game's window procedure is left alone. */
#pragma once

#include <stdbool.h>
#include <windows.h>

#include "picture.h"

/* Takes over a view of the shared picture, and an event. A device that cannot set the event is polled. */
void window_take_picture(struct picture *picture, HANDLE event, bool is_event_set_by_device);
/* Stops showing the picture of a device that has ended. */
void window_forget_picture(void);

/* Call these outside a session, since they can run the game's window procedure. */
void window_open(HWND named, int width, int height);
void window_after_swap(void);
void window_close(void);
