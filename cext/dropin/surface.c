#include "surface.h"

#include <string.h>

#include "lengths.h"

enum {
    /* As on a card, there is memory around the pixels. MesaFX's glDrawPixels does not clip rows that lie before the
     * pointer, and DOSBox-X lets its guest reach 8 MiB past it. */
    BYTES_BEFORE = 4 << 20,
    PIXEL_BYTES = 4 * BUFFER_PIXELS,
    MAPPED_BYTES = BYTES_BEFORE + PIXEL_BYTES + OS_LARGEST_PAGE,
    CHUNK_BYTES = 64,
    MANY_STRIPS = 16, /* This is a quarter of the screen. */
    /* The first store to a watched page costs as much as comparing the page this many times. */
    SEARCHES_PER_WATCH = 16,
    SYSTEM_CALL_COST = 100,
    PAGE_COST = 1,
    ROW_COST_BYTES = 200,
};
_Static_assert(MAPPED_BYTES - BYTES_BEFORE >= 12 << 20, "programs rely on this much after the pointer");

static uint8_t *allocate(void)
{
    uint8_t *memory = os_allocate_pages(MAPPED_BYTES);
    return memory ? memory + BYTES_BEFORE : NULL;
}

bool surface_allocate(struct surface *surface)
{
    if (!surface->known)
        surface->known = allocate();
    if (surface->known && !surface->memory)
        surface->memory = allocate();
    return surface->memory;
}

void surface_free(struct surface *surface)
{
    if (surface->memory)
        os_free_pages(surface->memory - BYTES_BEFORE, MAPPED_BYTES);
    if (surface->known)
        os_free_pages(surface->known - BYTES_BEFORE, MAPPED_BYTES);
    *surface = (struct surface){0};
}

/* A row, or the rest of one, in the memory and in what is known of it. */
struct row {
    uint8_t *now, *known;
};

static uint32_t row_bytes(const struct fill *fill)
{
    return fill->width * fill->pixel_bytes;
}

/* The known rows have no gaps between them, which lets a whole screen stay in the processor's cache. */
static struct row row_at(const struct surface *surface, uint32_t y)
{
    return (struct row){surface->memory + y * surface->fill.stride, surface->known + y * row_bytes(&surface->fill)};
}

static struct row moved(struct row row, size_t bytes)
{
    return (struct row){row.now + bytes, row.known + bytes};
}

static bool is_unchanged(struct row row, size_t bytes)
{
    return memcmp(row.now, row.known, bytes) == 0;
}

/* SplitMix64. Its seed is fixed, so a program's runs are alike. */
static uint32_t random_word(void)
{
    static uint64_t state;
    uint64_t bits = state += 0x9E3779B97F4A7C15u;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return bits >> 32;
}

/* Every row has the same random pattern under a random key of its own. So each pixel's marker is equally likely to be
 * any value, whatever the program stores there. */
static void mark_row(struct surface *surface, uint32_t y)
{
    static uint32_t pattern[MAX_SCREEN_SIDE];
    for (uint32_t x = pattern[0] ? MAX_SCREEN_SIDE : 0; x < MAX_SCREEN_SIDE; x++)
        pattern[x] = random_word();

    const uint32_t key = random_word(), spare_bits = surface->fill.spare_bits, words = row_bytes(&surface->fill) / 4;
    uint32_t *restrict known = (uint32_t *)row_at(surface, y).known, *restrict row = (uint32_t *)row_at(surface, y).now;
    for (uint32_t x = 0; x < words; x++)
        row[x] = known[x] = (pattern[x] ^ key) | spare_bits;
}

static uint32_t watched_bytes(const struct fill *fill)
{
    return (fill->height * fill->stride + OS_LARGEST_PAGE - 1) / OS_LARGEST_PAGE * OS_LARGEST_PAGE;
}

/* The library is about to write most rows. The next search compares them once, and then has them watched again. */
static void expect_writes(struct surface *surface)
{
    os_expect_writes(surface->memory, watched_bytes(&surface->fill));
    surface->searches = 0;
}

bool surface_has_fill(const struct surface *surface, struct fill fill)
{
    return memcmp(&surface->fill, &fill, sizeof fill) == 0;
}

void surface_fill(struct surface *surface, struct fill fill, const uint16_t *pixels)
{
    const bool is_new = !surface_has_fill(surface, fill);
    const uint64_t stale = surface->stale_strips;
    surface->fill = fill;
    surface->stale_strips = 0;
    if (fill.height && (is_new || (fill.source != MARKERS && __builtin_popcountll(stale) > MANY_STRIPS)))
        expect_writes(surface);
    if (fill.source == MARKERS) {
        for (uint32_t y = 0; is_new && y < fill.height; y++)
            mark_row(surface, y);
        return;
    }
    const uint32_t rows = strip_rows(fill.height), bytes = row_bytes(&fill);
    for (uint32_t strip = 0; strip * rows < fill.height; strip++) {
        if (!is_new && !(stale >> strip & 1))
            continue;
        for (uint32_t y = strip * rows; y < (strip + 1) * rows && y < fill.height; y++) {
            const struct row row = row_at(surface, fill.is_flipped ? fill.height - 1 - y : y);
            /* A page that is left alone need not be searched. */
            if (is_new || memcmp(row.known, pixels + y * fill.width, bytes) != 0) {
                memcpy(row.known, pixels + y * fill.width, bytes);
                memcpy(row.now, pixels + y * fill.width, bytes);
            }
        }
    }
}

static inline uint32_t pixel_at(const uint8_t *place, uint32_t size)
{
    return size == 2 ? *(const uint16_t *)place : *(const uint32_t *)place;
}

/* A pixel that still holds its marker was stored all the same if two of its four neighbours were changed to that very
 * value. No pixel outside a rectangle has two neighbours in it, and each pixel inside has. */
static inline bool matches_neighbours(const struct fill *fill, struct row pixel, ptrdiff_t size)
{
    const ptrdiff_t stride = fill->stride, known_stride = row_bytes(fill);
    const ptrdiff_t steps[] = {-size, size, -stride, stride};
    const ptrdiff_t known_steps[] = {-size, size, -known_stride, known_stride};
    const uint32_t value = pixel_at(pixel.now, size);
    uint8_t count = 0;
    for (int i = 0; i < 4; i++)
        count += pixel_at(pixel.now + steps[i], size) == value && pixel_at(pixel.known + known_steps[i], size) != value;
    return count >= 2;
}

__attribute__((always_inline)) static inline void find_stores(const struct fill *fill, struct row row, uint32_t count,
                                                              uint32_t size, bool *restrict is_stored)
{
    for (size_t x = 0; x < count; x++)
        is_stored[x] = pixel_at(row.now + x * size, size) != pixel_at(row.known + x * size, size);
    if (fill->source != MARKERS)
        return;
    for (bool *same = is_stored; (same = memchr(same, false, is_stored + count - same)); same++)
        *same = matches_neighbours(fill, moved(row, (same - is_stored) * size), size);
}

static void report_row(const struct surface *surface, uint32_t y, store_function *store)
{
    const uint32_t size = surface->fill.pixel_bytes, step = CHUNK_BYTES + size;
    struct row row = row_at(surface, y);
    uint32_t bytes = row_bytes(&surface->fill);
    /* One unchanged pixel stays on each side, since it may match its neighbours. */
    for (; bytes > step && is_unchanged(row, step); bytes -= CHUNK_BYTES)
        row = moved(row, CHUNK_BYTES);
    while (bytes > step && is_unchanged(moved(row, bytes - step), step))
        bytes -= CHUNK_BYTES;

    const uint32_t start = row.now - surface->memory, count = bytes / size;
    bool is_stored[MAX_SCREEN_SIDE + 1];
    if (size == 2)
        find_stores(&surface->fill, row, count, 2, is_stored);
    else
        find_stores(&surface->fill, row, count, 4, is_stored);
    is_stored[count] = false;
    for (const bool *run = is_stored, *after; (run = memchr(run, true, is_stored + count - run)); run = after) {
        after = memchr(run, false, is_stored + count + 1 - run);
        store(surface, start + (run - is_stored) * size, start + (after - is_stored) * size);
    }
}

/* Lists the rows that differ from what is known, and adds to `cost`. */
static uint32_t find_changed_rows(struct surface *surface, uint16_t *rows, uint32_t *cost)
{
    const struct fill *fill = &surface->fill;
    const uint32_t bytes = watched_bytes(fill), blocks = bytes / OS_WATCHED_BYTES;
    bool is_written[PIXEL_BYTES / OS_WATCHED_BYTES];
    memset(is_written, false, blocks);
    if (!os_find_written(surface->memory, bytes, is_written, surface->searches++ % SEARCHES_PER_WATCH == 0))
        memset(is_written, true, blocks);
    *cost += SYSTEM_CALL_COST + blocks * PAGE_COST;

    uint32_t count = 0, y = 0;
    for (const bool *block = is_written; (block = memchr(block, true, is_written + blocks - block)); block++) {
        const uint32_t start = (block - is_written) * OS_WATCHED_BYTES;
        if (y < start / fill->stride)
            y = start / fill->stride;
        for (; y < fill->height && y * fill->stride < start + OS_WATCHED_BYTES; y++) {
            *cost += row_bytes(fill) / ROW_COST_BYTES;
            if (!is_unchanged(row_at(surface, y), row_bytes(fill)))
                rows[count++] = y;
        }
    }
    return count;
}

uint32_t surface_search(struct surface *surface, store_function *store, bool keeps_stores)
{
    const struct fill *fill = &surface->fill;
    if (!fill->height)
        return 0;
    uint16_t rows[MAX_SCREEN_SIDE];
    uint32_t cost = 0, count = find_changed_rows(surface, rows, &cost);
    for (uint32_t i = 0; i < count; i++)
        report_row(surface, rows[i], store);

    if (count > fill->height / 4)
        expect_writes(surface);
    /* This comes last, since a row's search looks at the rows beside it. */
    for (uint32_t i = 0; i < count; i++) {
        const struct row row = row_at(surface, rows[i]);
        if (fill->source == MARKERS)
            mark_row(surface, rows[i]);
        else
            memcpy(keeps_stores ? row.known : row.now, keeps_stores ? row.now : row.known, row_bytes(fill));
    }
    return cost;
}
