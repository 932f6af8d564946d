#include "canvas.h"

#include <string.h>

enum { NOTE_MS = 4000, NOTE_MARGIN = 8, COPY_ATTEMPTS = 100 };

void canvas_free(struct canvas *canvas)
{
    if (canvas->context)
        DeleteDC(canvas->context);
    if (canvas->bitmap)
        DeleteObject(canvas->bitmap);
    canvas->context = NULL;
    canvas->bitmap = NULL;
    canvas->width = canvas->height = 0;
}

static void resize(struct canvas *canvas, uint32_t width, uint32_t height)
{
    if (width == canvas->width && height == canvas->height)
        return;
    canvas_free(canvas);
    if (!width || !height || width > MAX_SCREEN_SIDE || height > MAX_SCREEN_SIDE)
        return;
    BITMAPINFO format = {{sizeof format.bmiHeader, width, -(LONG)height, .biPlanes = 1, .biBitCount = 32}};
    canvas->context = CreateCompatibleDC(NULL);
    canvas->bitmap = CreateDIBSection(NULL, &format, DIB_RGB_COLORS, (void **)&canvas->pixels, NULL, 0);
    if (canvas->bitmap && SelectObject(canvas->context, canvas->bitmap)) {
        canvas->width = width;
        canvas->height = height;
    }
}

static void draw_note(struct canvas *canvas, const char *note)
{
    WCHAR letters[PICTURE_NOTE_BYTES];
    int count = MultiByteToWideChar(CP_UTF8, 0, note, strnlen(note, PICTURE_NOTE_BYTES), letters, ARRAYSIZE(letters));
    RECT place = {NOTE_MARGIN, NOTE_MARGIN, canvas->width - NOTE_MARGIN, canvas->height};
    SetTextColor(canvas->context, RGB(255, 255, 255));
    SetBkColor(canvas->context, RGB(0, 0, 0));
    DrawTextW(canvas->context, letters, count, &place, DT_NOPREFIX | DT_WORDBREAK);
}

static void copy(struct canvas *canvas, const struct picture *picture)
{
    resize(canvas, picture->width, picture->height);
    GdiFlush();
    const uint8_t *rgb = picture->rgb;
    for (uint32_t *pixel = canvas->pixels, *end = pixel + canvas->width * canvas->height; pixel < end; rgb += 3)
        *pixel++ = rgb[0] << 16 | rgb[1] << 8 | rgb[2];
    if (canvas->note_count != picture->note_count) {
        canvas->note_count = picture->note_count;
        canvas->note_time = GetTickCount();
        canvas->has_note = true;
    }
    if (canvas->has_note && canvas->width)
        draw_note(canvas, picture->note);
}

bool canvas_update(struct canvas *canvas, struct picture *picture)
{
    bool has_note_ended = canvas->has_note && GetTickCount() - canvas->note_time > NOTE_MS;
    canvas->has_note &= !has_note_ended;
    if (!has_note_ended && atomic_load(&picture->changes) == canvas->changes)
        return false;
    /* The device never waits for us, so copy again if it has written meanwhile. */
    for (int attempt = 0; attempt < COPY_ATTEMPTS; attempt++, SwitchToThread()) {
        uint32_t changes = atomic_load(&picture->changes);
        if (changes % 2)
            continue;
        copy(canvas, picture);
        atomic_thread_fence(memory_order_acquire);
        if (atomic_load(&picture->changes) == changes) {
            canvas->changes = changes;
            return true;
        }
    }
    return false;
}

void canvas_paint(const struct canvas *canvas, HWND window, bool is_smooth)
{
    RECT client;
    HDC context = GetClientRect(window, &client) && !IsIconic(window) ? GetDC(window) : NULL;
    if (!context)
        return;
    int width = min(client.right, MulDiv(client.bottom, canvas->width, canvas->height));
    int height = min(client.bottom, MulDiv(client.right, canvas->height, canvas->width));
    int left = (client.right - width) / 2, top = (client.bottom - height) / 2;

    int saved = SaveDC(context); /* A window may have one context, which the game uses too. */
    SetStretchBltMode(context, is_smooth || width < canvas->width ? HALFTONE : COLORONCOLOR);
    StretchBlt(context, left, top, width, height, canvas->context, 0, 0, canvas->width, canvas->height, SRCCOPY);
    ExcludeClipRect(context, left, top, left + width, top + height);
    PatBlt(context, 0, 0, client.right, client.bottom, BLACKNESS);
    RestoreDC(context, saved);
    ReleaseDC(window, context);
}
