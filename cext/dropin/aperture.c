#include "aperture.h"

#include "calls.h"
#include "register_map.h"
#include "surface.h"

enum {
    /* Most programs store only under a lock, and should not pay for those that do otherwise. So the library is
     * attentive for some frames after it first hands out a pointer, and for longer after each loose store. */
    FIRST_FRAMES = 120,
    FRAMES_AFTER_LOOSE_STORE = 3600,

    /* Each frame may spend this much on what is done only while it is cheap. The first two are in the units of
     * `surface_search`. */
    SEARCH_COST = 400000,
    FIRST_FRAMES_SEARCH_COST = 30000,
    WAITS = 16,
    WAITS_IN_SHORT_LOCK = 64, /* Each such lock has these to itself. */
    MARKINGS = 8,
    CHANGES_OF_USE = 4,
};

struct aperture aperture;

/* Memory cannot hold both the pixels for loads and the markers for stores. So there is a second surface, which is
 * handed out only when a program needs both at once. */
static struct surface surfaces[2];
static struct surface *writer, *reader; /* These were last handed out for stores and for loads. */

static struct hold {
    bool is_held, has_outlasted_swap;
    uint32_t buffer, waits;
} holds[BEGUN + 1];

static uint32_t first_frames_left, loose_frames_left;
static bool is_screen_new = true, has_ever_stored_loosely;
static bool has_sent_stores, wants_idle_reader;

static struct {
    uint32_t search_cost, waits, markings, changes_of_use;
    bool has_drawn;
} spent; /* In this frame. */

static store_watcher *watcher;

void softglideBecomeRecorder(store_watcher *new_watcher)
{
    watcher = new_watcher;
    transport.is_recorder = true;
}

/* What the program is doing */

static bool is_any_held(void)
{
    return holds[READ_LOCK].is_held || holds[WRITE_LOCK].is_held || holds[BEGUN].is_held;
}

static bool is_short(enum access access)
{
    return holds[access].is_held && !holds[access].has_outlasted_swap;
}

static bool is_in_short_lock(void)
{
    return is_short(READ_LOCK) || is_short(WRITE_LOCK) || is_short(BEGUN);
}

static bool expects_stores(void)
{
    return is_any_held() || loose_frames_left;
}

static bool is_attentive(void)
{
    return expects_stores() || first_frames_left;
}

static bool is_writer_lent_for_loads(void)
{
    return writer == reader && holds[READ_LOCK].is_held;
}

static bool writer_shows_pixels(void)
{
    return writer && writer->fill.height && writer->fill.source != MARKERS;
}

/* Fills */

static uint32_t lfb_field(uint32_t mask)
{
    return (transport.card.lfb_mode & mask) >> __builtin_ctz(mask);
}

static struct fill pixels_of(uint32_t buffer)
{
    const struct card_status *card = &transport.card;
    return (struct fill){card->width, card->height, 2, 2 * card->lfb_side, .source = buffer % BUFFER_COUNT,
                         .is_flipped = lfb_field(SST_LFB_MODE_FLIP_Y)};
}

static struct fill markers(void)
{
    const struct card_status *card = &transport.card;
    struct fill fill = {card->width, card->height, card->pixel_bytes, card->pixel_bytes * card->lfb_side,
                        .source = MARKERS};
    if (lfb_field(SST_LFB_MODE_FORMAT) == GR_LFBWRITEMODE_555) {
        uint16_t spare = lfb_field(SST_LFB_MODE_CHANNEL_ORDER) < GR_COLORFORMAT_RGBA ? 0x8000 : 1;
        fill.spare_bits = 0x10001u * (lfb_field(SST_LFB_MODE_WRITE_REVERSE_BYTES) ? __builtin_bswap16(spare) : spare);
    }
    return fill;
}

static struct fill fill_for_stores(void)
{
    return transport.card.stores_plain_pixels ? pixels_of(transport.card.store_buffer) : markers();
}

static bool can_share_fill(void)
{
    return transport.card.stores_plain_pixels && transport.card.store_buffer == transport.card.load_buffer;
}

static void fill_surface(struct surface *surface, struct fill fill)
{
    surface_fill(surface, fill, fill.source == MARKERS ? NULL : transport.channel->pixels[fill.source]);
}

/* The channel must have the present pixels for each of `uses`. */
static void fill_surfaces(uint32_t uses)
{
    if (transport.is_lost)
        return;
    if (uses & FOR_STORES && writer && !is_writer_lent_for_loads())
        fill_surface(writer, fill_for_stores());
    if (uses & FOR_LOADS && reader && (reader != writer || holds[READ_LOCK].is_held))
        fill_surface(reader, pixels_of(transport.card.load_buffer));
}

static struct answer ask_with_pixels(enum topic topic, uint32_t uses)
{
    struct answer answer = transport_ask((struct question){.topic = topic, .uses = uses});
    for (struct surface *surface = surfaces; surface < surfaces + 2; surface++)
        if (surface->fill.source != MARKERS)
            surface->stale_strips |= answer.new_strips[surface->fill.source];
    return answer;
}

/* Stores */

void aperture_send_store(uint32_t x, uint32_t y, const void *pixels, uint32_t bytes)
{
    const struct card_status *card = &transport.card;
    bool is_locked = holds[WRITE_LOCK].is_held && card->lock_pixel_bytes == card->pixel_bytes;
    uint8_t *at = begin_record("a store", is_locked ? OPCODE_lfbWrite : OPCODE_lfbStore, 12, padded(bytes));
    put_word(put_word(put_word(at, x), y), bytes);
    put_blob(blob_at(pixels, 0, bytes));
    transport_end_call();
    has_sent_stores = true;
    if (watcher)
        watcher(x, y, pixels, bytes, card->pixel_bytes);
}

/* As on a card, the write mode says which pixel an address means, whatever the memory was filled for. */
static void send_range(const struct surface *surface, uint32_t start, uint32_t end)
{
    if (transport.is_card_stale)
        await_device();
    if (!transport.card.width)
        return;
    const uint32_t size = transport.card.pixel_bytes, side = transport.card.lfb_side;
    const uint32_t first = start / size, count = (end + size - 1) / size - first;
    aperture_send_store(first % side, first / side, surface->memory + first * size, count * size);
}

static void search(void)
{
    has_sent_stores = false;
    for (struct surface *surface = surfaces; surface < surfaces + 2; surface++)
        spent.search_cost += surface_search(surface, send_range, surface_has_fill(surface, fill_for_stores()));
    if (spent.search_cost > SEARCH_COST)
        spent.search_cost = SEARCH_COST;
    if (has_sent_stores && !is_short(WRITE_LOCK) && !is_short(BEGUN)) {
        loose_frames_left = FRAMES_AFTER_LOOSE_STORE;
        has_ever_stored_loosely = true;
    }
    if (has_sent_stores && holds[READ_LOCK].is_held)
        aperture.due = DUE_REFRESH;
}

/* Before and after a call */

/* A draw leaves old pixels in the memory, and a store of one of those would not be seen. Waiting for the new ones is
 * exact. Markers are nearly so, and cost nothing more however much is drawn. */
static int due_after_draw(void)
{
    if (!writer_shows_pixels() && !holds[READ_LOCK].is_held)
        return DUE_NOTHING;
    if (is_short(READ_LOCK) || (is_writer_lent_for_loads() && holds[WRITE_LOCK].is_held))
        return DUE_REFRESH;
    for (int access = WRITE_LOCK; access <= BEGUN; access++)
        if (is_short(access) && holds[access].waits++ < WAITS_IN_SHORT_LOCK)
            return DUE_REFRESH;
    if (is_attentive() && spent.waits < WAITS) {
        spent.waits++;
        return DUE_REFRESH;
    }
    if (!writer_shows_pixels() || is_writer_lent_for_loads())
        return DUE_NOTHING;
    if (spent.markings < (expects_stores() ? MARKINGS : 1)) {
        spent.markings++;
        return DUE_MARKERS;
    }
    return expects_stores() ? DUE_REFRESH : DUE_NOTHING;
}

static int due_after(enum call_kind kind)
{
    switch (kind) {
    case DRAWS:
    case CLEARS:
        return due_after_draw();
    case SYNCS:
        if (expects_stores())
            return DUE_REFRESH;
        return first_frames_left && spent.waits++ < WAITS ? DUE_REFRESH : DUE_NOTHING;
    case OPENS:
        return DUE_REFRESH;
    case SWAPS:
        return is_attentive() ? DUE_REFRESH : DUE_MARKERS;
    default:
        return DUE_NOTHING;
    }
}

static bool is_search_wanted(enum call_kind kind)
{
    if ((kind != SETS_STATE && kind != DRAWS) || aperture.due || is_in_short_lock())
        return true;
    if (kind == DRAWS && !spent.has_drawn) /* A program may store a background, and draw over it. */
        return true;
    return spent.search_cost < (expects_stores() ? SEARCH_COST : first_frames_left ? FIRST_FRAMES_SEARCH_COST : 0);
}

static void start_frame(void)
{
    memset(&spent, 0, sizeof spent);
    first_frames_left -= first_frames_left > 0;
    loose_frames_left -= loose_frames_left > 0;
    for (int access = READ_LOCK; access <= BEGUN; access++)
        holds[access].has_outlasted_swap = true;
}

void aperture_prepare(enum call_kind kind)
{
    if (transport.is_lost)
        return;
    bool is_first_loose_store = !loose_frames_left;
    aperture.due = due_after(kind);
    if (is_search_wanted(kind))
        search();
    if (is_first_loose_store && loose_frames_left && kind >= SYNCS)
        aperture.due = DUE_REFRESH;

    wants_idle_reader = kind >= SYNCS;
    transport.is_card_stale |= kind == SYNCS || kind == OPENS;
    spent.has_drawn |= kind == DRAWS;
    if (kind == SWAPS)
        start_frame();
    if (kind == OPENS) {
        is_screen_new = true;
        first_frames_left = FIRST_FRAMES;
    }
}

static void refresh(void)
{
    bool has_loads = holds[READ_LOCK].is_held || (reader && reader != writer && wants_idle_reader);
    uint32_t uses = (writer ? FOR_STORES : 0) | (has_loads ? FOR_LOADS : 0);
    if (transport.is_card_stale || has_loads || (writer && transport.card.stores_plain_pixels))
        ask_with_pixels(ASK_NOTHING, uses);
    if (transport.is_lost)
        return;
    /* Closing a screen or opening one ends the locks. */
    holds[READ_LOCK].is_held &= transport.card.has_read_lock != 0;
    holds[WRITE_LOCK].is_held &= transport.card.has_write_lock != 0;
    holds[BEGUN].is_held &= transport.card.width && !is_screen_new;
    fill_surfaces(uses);
}

void aperture_update(void)
{
    if (aperture.due == DUE_REFRESH)
        refresh();
    else if (writer)
        fill_surface(writer, markers());
    aperture.due = DUE_NOTHING;
}

/* Handing out pointers */

static uint32_t uses_with(enum access access)
{
    bool has_stores = access == WRITE_LOCK || holds[WRITE_LOCK].is_held || loose_frames_left;
    return (has_stores ? FOR_STORES : 0) | (access == READ_LOCK || holds[READ_LOCK].is_held ? FOR_LOADS : 0);
}

struct answer aperture_await_lock(enum access lock)
{
    return ask_with_pixels(ASK_RESULT, uses_with(lock));
}

static struct surface *other_than(const struct surface *surface)
{
    return &surfaces[surface == &surfaces[0]];
}

static struct surface *beside(struct surface *surface)
{
    return can_share_fill() ? surface : other_than(surface);
}

static struct surface *surface_for_lock(enum access lock)
{
    if (lock == WRITE_LOCK)
        return holds[READ_LOCK].is_held ? beside(reader) : &surfaces[0];
    if (holds[WRITE_LOCK].is_held)
        return beside(writer);
    /* Each change between loads and stores fills the whole surface. */
    bool changes_use = writer == &surfaces[0] && !can_share_fill() &&
                       !surface_has_fill(writer, pixels_of(transport.card.load_buffer));
    return &surfaces[changes_use && spent.changes_of_use++ >= CHANGES_OF_USE];
}

static void note_use(void)
{
    aperture.is_in_use = true;
    if (is_screen_new)
        first_frames_left = FIRST_FRAMES;
    is_screen_new = false;
}

static void *hand_out(struct surface *surface, enum access access)
{
    *(access == READ_LOCK ? &reader : &writer) = surface;
    note_use();
    fill_surfaces(uses_with(access));
    aperture.due = DUE_NOTHING;
    return surface->memory;
}

void *aperture_lock(enum access lock, uint32_t buffer)
{
    struct surface *surface = surface_for_lock(lock);
    if (!surface_allocate(surface))
        return NULL;
    holds[lock] = (struct hold){.is_held = true, .buffer = buffer};
    return hand_out(surface, lock);
}

bool aperture_unlock(enum access lock, uint32_t buffer)
{
    if (!holds[lock].is_held || holds[lock].buffer != buffer)
        return false;
    holds[lock].is_held = false;
    /* Otherwise the pixels stay for now, since some programs load them just after the unlock. */
    if (lock == READ_LOCK && reader == writer && expects_stores() && !surface_has_fill(writer, fill_for_stores()))
        aperture.due = DUE_REFRESH;
    return true;
}

void *aperture_pointer(enum access use)
{
    ask_with_pixels(ASK_NOTHING, uses_with(use) | FOR_STORES);
    struct surface *surface = use == READ_LOCK ? beside(writer ? writer : &surfaces[0])
                              : writer         ? writer
                              : reader         ? beside(reader)
                                               : &surfaces[0];
    if (!surface_allocate(surface))
        return NULL;
    void *pointer = hand_out(surface, use);
    fill_surfaces(FOR_STORES);
    return pointer;
}

void aperture_set_begun(bool is_begun)
{
    holds[BEGUN] = (struct hold){.is_held = is_begun};
    if (is_begun) {
        note_use();
        wants_idle_reader = true;
        aperture.due = DUE_REFRESH;
    }
}

void aperture_finish(void)
{
    if (aperture.is_in_use && transport.channel && !transport.is_lost)
        search();
}

void aperture_free(void)
{
    if (is_any_held() || has_ever_stored_loosely) /* At exit, another thread may still be using a pointer. */
        return;
    surface_free(&surfaces[0]);
    surface_free(&surfaces[1]);
}
