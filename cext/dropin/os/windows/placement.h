/* Choosing the window for the picture, and giving it a useful size. */
#pragma once

#include <stdbool.h>
#include <windows.h>

/* The window that the game named, or else its largest. It is null if the game shows none. */
HWND placement_find_game_window(HWND named);
/* Opens a window that has no code of ours behind it, and leaves the keyboard where it is. */
HWND placement_open_window(int width, int height);

/* What was last done to a window. */
struct placement {
    HWND window;
    bool is_fullscreen;
    LONG style;
    RECT place;
};

/* Enlarges a window that is too small to play in, and takes it into or out of full screen.
 * Only the window's own thread can change its frame without the risk of waiting for ever. */
void placement_apply(struct placement *placement, HWND window, int width, int height, bool is_fullscreen);
