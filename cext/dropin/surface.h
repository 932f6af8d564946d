/* The memory behind a lock's pointer. The library hears nothing of stores to it, so it fills the memory with something
 * known and later looks for what changed (docs/reference/glide2.md, 10.1). */
#pragma once

#include "channel.h"

enum { PIXELS_PER_STRIDE = BUFFER_COLUMNS };

struct fill {
    uint32_t width, height, pixel_bytes;
    /* A buffer's own pixels, perhaps upside down; or, if null, a chequerboard of markers. */
    uint16_t (*pixels)[BUFFER_COLUMNS];
    bool is_flipped;
    uint32_t markers[2];
};

struct surface {
    uint8_t *memory;
    struct fill fill;
    struct rows stale; /* Of `fill.pixels`: changed since they were copied here. */
    uint8_t marker_rows[2][4 * PIXELS_PER_STRIDE];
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

/* False if there is no memory for it. */
bool surface_allocate(struct surface *surface);
void surface_free(struct surface *surface);

/* Touches only the rows that do not hold this fill already. */
void surface_fill(struct surface *surface, struct fill fill);

/* Reports each run of stored pixels, rows from the first and left to right, and fills them again. */
void surface_collect(struct surface *surface, store_function *store);
