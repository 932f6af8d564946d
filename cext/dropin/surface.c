#include "surface.h"

#include <string.h>

/* As on a card, there is memory around the pixels. MesaFX's glDrawPixels does not clip rows that lie before the
 * pointer, and DOSBox-X lets its guest reach 8 MiB past it. */
enum { BYTES_BEFORE = 4 << 20, MAPPED_BYTES = BYTES_BEFORE + 4 * BUFFER_PIXELS };
_Static_assert(MAPPED_BYTES - BYTES_BEFORE >= 12 << 20, "programs rely on this much after the pointer");

bool surface_allocate(struct surface *surface)
{
    if (!surface->memory) {
        uint8_t *memory = os_allocate_pages(MAPPED_BYTES);
        surface->memory = memory ? memory + BYTES_BEFORE : NULL;
    }
    return surface->memory;
}

void surface_free(struct surface *surface)
{
    if (surface->memory)
        os_free_pages(surface->memory - BYTES_BEFORE, MAPPED_BYTES);
    surface->memory = NULL;
    surface->fill = (struct fill){0};
}

static uint8_t *row_of(const struct surface *surface, uint32_t y)
{
    return surface->memory + y * surface->fill.stride;
}

static uint32_t flipped(const struct fill *fill, uint32_t y)
{
    return fill->is_flipped ? fill->height - 1 - y : y;
}

/* What row y holds until the host stores to it. */
static const uint8_t *untouched_row(const struct surface *surface, uint32_t y)
{
    const struct fill *fill = &surface->fill;
    return fill->pixels ? (const uint8_t *)(fill->pixels + flipped(fill, y) * fill->width)
                        : surface->marker_rows[y % 2];
}

static bool is_same_fill(const struct fill *a, const struct fill *b)
{
    return a->width == b->width && a->height == b->height && a->pixel_bytes == b->pixel_bytes &&
           a->stride == b->stride && a->pixels == b->pixels && a->is_flipped == b->is_flipped &&
           a->markers[0] == b->markers[0] && a->markers[1] == b->markers[1];
}

void surface_fill(struct surface *surface, struct fill fill)
{
    if (!is_same_fill(&surface->fill, &fill)) {
        surface->fill = fill;
        surface->stale = (struct rows){0, fill.height};
        for (uint32_t y = 0; y < 2 && !fill.pixels; y++)
            for (uint32_t x = 0; x < fill.width; x++)
                memcpy(&surface->marker_rows[y][x * fill.pixel_bytes], &fill.markers[(x + y) % 2], fill.pixel_bytes);
    }
    for (uint32_t row = surface->stale.first; row < surface->stale.end && row < fill.height; row++) {
        uint32_t y = flipped(&fill, row);
        memcpy(row_of(surface, y), untouched_row(surface, y), fill.width * fill.pixel_bytes);
    }
    surface->stale = (struct rows){0, 0};
}

static uint32_t pixel_at(const uint8_t *row, uint32_t x, uint32_t pixel_bytes)
{
    return pixel_bytes == 2 ? ((const uint16_t *)row)[x] : ((const uint32_t *)row)[x];
}

static void find_stores(const struct fill *fill, const uint8_t *row, const uint8_t *untouched, bool *is_stored)
{
    const uint32_t width = fill->width, size = fill->pixel_bytes;
    for (uint32_t x = 0; x < width; x++)
        is_stored[x] = pixel_at(row, x, size) != pixel_at(untouched, x, size);
    if (fill->pixels)
        return;
    /* Neighbours have different markers. If they are equal now, one was changed to the other's, as by a flat fill. */
    for (uint32_t x = 0; x + 1 < width; x++)
        is_stored[x] |= pixel_at(row, x, size) == pixel_at(row, x + 1, size);
    for (uint32_t x = 1; x < width; x++)
        is_stored[x] |= pixel_at(row, x, size) == pixel_at(row, x - 1, size);
}

void surface_collect(struct surface *surface, store_function *store)
{
    const uint32_t width = surface->fill.width, size = surface->fill.pixel_bytes;
    for (uint32_t y = 0; y < surface->fill.height; y++) {
        uint8_t *row = row_of(surface, y);
        const uint8_t *untouched = untouched_row(surface, y);
        if (memcmp(row, untouched, width * size) == 0)
            continue;

        bool is_stored[MAX_SCREEN_SIDE + 1];
        find_stores(&surface->fill, row, untouched, is_stored);
        is_stored[width] = false;
        for (const bool *run = is_stored, *end; (run = memchr(run, true, is_stored + width - run)); run = end) {
            end = memchr(run, false, is_stored + width + 1 - run);
            store(run - is_stored, y, row + (run - is_stored) * size, (end - run) * size);
        }
        memcpy(row, untouched, width * size);
    }
}
