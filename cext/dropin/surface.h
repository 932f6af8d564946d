/* The memory behind a lock's pointer. The library is not told of stores to it, so it fills the memory with known
 * values and later looks for what changed (docs/reference/glide2.md, 10.1). */
#pragma once

#include "channel.h"

struct fill {
    uint32_t width, height, pixel_bytes, stride;
    /* These are a buffer's own pixels, perhaps upside down. If the pointer is null, the fill is a grid of markers. */
    const uint16_t *pixels;
    bool is_flipped;
    uint32_t markers[2];
};

struct surface {
    uint8_t *memory;
    struct fill fill;
    struct rows stale; /* These rows of `fill.pixels` have changed since they were copied here. */
    uint8_t marker_rows[2][4 * MAX_SCREEN_SIDE];
};

typedef void store_function(uint32_t x, uint32_t y, const void *pixels, uint32_t bytes);

static inline void rows_include(struct rows *rows, struct rows more)
{
    if (more.first >= more.end)
        return;
    bool is_empty = rows->first >= rows->end;
    rows->first = is_empty || more.first < rows->first ? more.first : rows->first;
    rows->end = is_empty || more.end > rows->end ? more.end : rows->end;
}

/* Returns false if there is no memory for it. */
bool surface_allocate(struct surface *surface);
void surface_free(struct surface *surface);

/* Touches only the rows that do not hold this fill already. */
void surface_fill(struct surface *surface, struct fill fill);

/* Reports each run of stored pixels, in the order of their addresses, and fills them again. */
void surface_collect(struct surface *surface, store_function *store);
