/* The memory behind a frame-buffer pointer. The library is not told of stores to it, so it fills the memory with known
 * values and later looks for what changed (docs/reference/pointers.md). */
#pragma once

#include "channel.h"

enum { MARKERS = BUFFER_COUNT };

struct fill {
    uint32_t width, height, pixel_bytes, stride;
    uint32_t source;     /* A buffer, whose own pixels these are, or MARKERS. */
    uint32_t is_flipped; /* The buffer's last row comes first. */
    uint32_t spare_bits; /* Each marker has these set. They are no part of a colour, and programs leave them clear. */
};

struct surface {
    uint8_t *memory;
    uint8_t *known; /* It has what `memory` would hold if the host had stored nothing. */
    struct fill fill;
    uint64_t stale_strips; /* These parts of the fill's buffer have changed since they were copied here. */
    uint32_t searches;
};

/* It gets each run of stored pixels, as a range of the surface's bytes. */
typedef void store_function(const struct surface *surface, uint32_t start, uint32_t end);

/* Returns false if there is no memory for it. */
bool surface_allocate(struct surface *surface);
void surface_free(struct surface *surface);

bool surface_has_fill(const struct surface *surface, struct fill fill);
/* Touches only the rows that do not hold this fill already. `pixels` is the whole source buffer, if there is one. */
void surface_fill(struct surface *surface, struct fill fill, const uint16_t *pixels);

/* Reports the stores in the order of their addresses. They stay in the memory if `keeps_stores`, and are otherwise
 * filled over. Returns about how long the search took, in units of ten nanoseconds. */
uint32_t surface_search(struct surface *surface, store_function *store, bool keeps_stores);
