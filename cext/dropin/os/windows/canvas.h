/* A private copy of the picture, in the form that GDI draws. */
#pragma once

#include <stdbool.h>
#include <windows.h>

#include "picture.h"

struct canvas {
    HDC context;
    HBITMAP bitmap;
    uint32_t *pixels;
    int width, height; /* Both are 0 while there is nothing to show. */
    uint32_t changes, note_count;
    DWORD note_time;
    bool has_note;
};

/* Returns true if the canvas has changed. */
bool canvas_update(struct canvas *canvas, struct picture *picture);
/* Fills a window with the canvas, which keeps its shape between black bars. */
void canvas_paint(const struct canvas *canvas, HWND window, bool is_smooth);
void canvas_free(struct canvas *canvas);
