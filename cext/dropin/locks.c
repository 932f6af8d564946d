#include "locks.h"

#include "calls.h"
#include "register_map.h"
#include "surface.h"

enum { READ = GR_LFB_READ_ONLY, WRITE = GR_LFB_WRITE_ONLY };

struct lock {
    struct surface *surface; /* This is null unless the lock is held. */
    uint32_t buffer, write_mode, stride;
};

struct locks locks;
static struct lock held[2];

/* Each surface keeps its fill between locks, so that a program that locks for every span pays only for that span. */
static struct surfaces {
    struct surface pixels[BUFFER_COUNT], markers[2], spare;
} surfaces;

/* These rows of the channel's copy of each buffer are out of date. */
static struct rows stale_rows[BUFFER_COUNT];

static void note_drawing(void)
{
    for (int buffer = 0; buffer < BUFFER_COUNT && locks.is_everything_stale; buffer++)
        stale_rows[buffer] = (struct rows){0, MAX_SCREEN_SIDE};
    locks.is_everything_stale = false;
}

/* Asks the device about `topic`. The same round trip fetches the rows of a buffer that have changed. */
static struct answer ask_with_rows(enum topic topic, uint32_t buffer)
{
    struct rows rows = stale_rows[buffer];
    struct answer answer = transport_ask((struct question){.topic = topic, .buffer = buffer, .rows = rows});
    if (!answer.has_rows)
        return answer;
    stale_rows[buffer] = (struct rows){0, 0};
    struct surface *all[] = {&surfaces.pixels[buffer], &surfaces.markers[0], &surfaces.markers[1], &surfaces.spare};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (all[i]->fill.pixels)
            rows_include(&all[i]->stale, rows);
    return answer;
}

static void fetch_rows(uint32_t buffer)
{
    note_drawing();
    if (stale_rows[buffer].first < stale_rows[buffer].end)
        ask_with_rows(ASK_NOTHING, buffer);
}

static uint32_t lfb_field(uint32_t mask)
{
    return (transport.card.lfb_mode & mask) >> __builtin_ctz(mask);
}

static struct fill pixels_for(const struct lock *lock)
{
    return (struct fill){transport.card.width, transport.card.height, 2, lock->stride,
                         .pixels = transport.channel->pixels[lock->buffer],
                         .is_flipped = lfb_field(SST_LFB_MODE_FLIP_Y)};
}

static struct fill markers_for(const struct lock *lock)
{
    const uint32_t write_mode = lock->write_mode;
    struct fill fill = {transport.card.width, transport.card.height, lfb_pixel_bytes(write_mode), lock->stride,
                        .markers = {0xE8761779, 0x1779E876}};
    if (fill.pixel_bytes == 4)
        return fill;
    /* The unused or alpha bit gets the value that programs store least often. */
    uint16_t top_bit = lfb_field(SST_LFB_MODE_CHANNEL_ORDER) < GR_COLORFORMAT_RGBA ? 0x8000 : 1;
    if (lfb_field(SST_LFB_MODE_WRITE_REVERSE_BYTES))
        top_bit = __builtin_bswap16(top_bit);
    for (int i = 0; i < 2; i++) {
        fill.markers[i] >>= 16;
        if (write_mode == GR_LFBWRITEMODE_555)
            fill.markers[i] |= top_bit;
        if (write_mode == GR_LFBWRITEMODE_1555)
            fill.markers[i] &= ~top_bit;
    }
    return fill;
}

static void fill_for(int kind)
{
    struct lock *lock = &held[kind];
    /* Markers would hide the pixels from a read lock that came to share this memory while stores were plain. */
    if (kind == WRITE && !transport.card.stores_plain_pixels && lock->surface != held[READ].surface) {
        surface_fill(lock->surface, markers_for(lock));
        return;
    }
    fetch_rows(lock->buffer);
    surface_fill(lock->surface, pixels_for(lock));
}

static void note_holders(void)
{
    locks.are_held = held[READ].surface || held[WRITE].surface;
}

static void send_store(uint32_t x, uint32_t y, const void *pixels, uint32_t bytes)
{
    uint8_t *at = begin_record("lfbWrite", OPCODE_lfbWrite, 12, padded(bytes));
    put_word(put_word(put_word(at, x), y), bytes);
    put_blob(blob_at(pixels, 0, bytes));
    transport_end_call();

    bool is_flipped = lfb_field(SST_LFB_MODE_PIPELINE) ? transport.card.fbz_mode & SST_FBZ_MODE_FLIP_Y
                                                       : lfb_field(SST_LFB_MODE_FLIP_Y);
    uint32_t row = is_flipped ? transport.card.height - 1 - y : y;
    for (int buffer = 0; buffer < BUFFER_COUNT; buffer++)
        rows_include(&stale_rows[buffer], (struct rows){row, row + 1});
}

static void drop_store(uint32_t x, uint32_t y, const void *pixels, uint32_t bytes)
{
    (void)x, (void)y, (void)pixels, (void)bytes;
}

void locks_attach(void)
{
    locks.is_everything_stale = true;
    for (struct lock *lock = held; lock <= &held[WRITE] && !transport.is_lost; lock++)
        if (lock->surface && lock->surface->fill.pixels) {
            fetch_rows(lock->buffer);
            lock->surface->fill.pixels = transport.channel->pixels[lock->buffer];
        }
}

void locks_send_stores(void)
{
    const struct lock *writer = &held[WRITE], *reader = &held[READ];
    if (!writer->surface || transport.is_lost)
        return;
    surface_collect(writer->surface, send_store);
    /* On a card both locks of a buffer give one address, and DOSBox-X stores through whichever came last. */
    if (reader->surface && reader->surface != writer->surface && reader->buffer == writer->buffer &&
        writer->surface->fill.pixel_bytes == 2)
        surface_collect(reader->surface, send_store);
}

static void fill_held(void)
{
    for (int kind = WRITE; kind >= READ && !transport.is_lost; kind--)
        if (held[kind].surface)
            fill_for(kind);
}

static bool is_status_current; /* The present call has already had an answer from the device. */

void locks_refresh(void)
{
    if (!is_status_current)
        await_device();
    is_status_current = false;
    if (!transport.card.has_read_lock && !transport.is_lost)
        held[READ].surface = NULL;
    if (!transport.card.has_write_lock && !transport.is_lost)
        held[WRITE].surface = NULL;
    note_holders();
    fill_held();
}

static struct surface *surface_for(int kind)
{
    const struct lock *lock = &held[kind], *other = &held[kind == READ ? WRITE : READ];
    if (other->surface && other->buffer == lock->buffer && transport.card.stores_plain_pixels)
        return other->surface;
    struct surface *usual = &surfaces.pixels[lock->buffer];
    if (kind == WRITE && !transport.card.stores_plain_pixels)
        usual = &surfaces.markers[lfb_pixel_bytes(lock->write_mode) == 4];
    return usual == other->surface ? &surfaces.spare : usual;
}

static bool hold(int kind, struct lock wanted, GrLfbInfo_t *info)
{
    struct lock *lock = &held[kind];
    *lock = wanted;
    struct surface *surface = surface_for(kind);
    if (!surface_allocate(surface))
        return false;
    lock->surface = surface;
    note_holders();
    is_status_current = true;

    info->lfbPtr = surface->memory;
    info->strideInBytes = lock->stride;
    if (kind == WRITE)
        info->writeMode = lock->write_mode;
    return true;
}

/* Waits for the device's reply to a grLfbLock, which completes `lock`. Returns whether the lock was granted. */
static bool await_lock(int kind, struct lock *lock)
{
    note_drawing();
    bool is_granted = ask_with_rows(kind == WRITE ? ASK_WRITE_LOCK : ASK_RESULT, lock->buffer).result;
    if (is_granted) {
        memcpy(&lock->stride, transport.channel->output, 4);
        memcpy(&lock->write_mode, transport.channel->output + 4, 4);
    }
    if (!transport.is_lost)
        return is_granted;

    /* Programs retry until a lock succeeds, so without a device they get memory whose stores are discarded. */
    if (lock->write_mode == GR_LFBWRITEMODE_ANY)
        lock->write_mode = lock->buffer == GR_BUFFER_AUXBUFFER ? GR_LFBWRITEMODE_ZA16 : GR_LFBWRITEMODE_565;
    lock->stride = MAX_SCREEN_SIDE * (kind == WRITE ? lfb_pixel_bytes(lock->write_mode) : 2);
    return lock->stride && transport.card.width;
}

FxBool FX_CALL grLfbLock(GrLock_t type, GrBuffer_t buffer, GrLfbWriteMode_t write_mode, GrOriginLocation_t origin,
                         FxBool pixel_pipeline, GrLfbInfo_t *info)
{
    if (!info || !session_enter())
        return FXFALSE;
    put_grLfbLock(type, buffer, write_mode, origin, pixel_pipeline, info);
    uint32_t kind = type & ~GR_LFB_NOIDLE;
    struct lock lock = {.buffer = buffer, .write_mode = write_mode};
    bool is_granted = kind <= WRITE && lock.buffer < BUFFER_COUNT && await_lock(kind, &lock);
    if (is_granted && !hold(kind, lock, info)) {
        put_grLfbUnlock(type, buffer);
        is_granted = false;
    }
    if (is_granted)
        info->origin = origin;
    session_leave();
    return is_granted;
}

/* The result follows from what is held, so nothing waits for the device. */
FxBool FX_CALL grLfbUnlock(GrLock_t type, GrBuffer_t buffer)
{
    if (!session_enter())
        return FXFALSE;
    put_grLfbUnlock(type, buffer);
    uint32_t kind = type & ~GR_LFB_NOIDLE;
    bool is_held = kind <= WRITE && held[kind].surface && held[kind].buffer == (uint32_t)buffer;
    if (is_held && kind == READ && !transport.is_lost) /* Otherwise a later write lock would send these stores. */
        surface_collect(held[READ].surface, drop_store);
    if (is_held)
        held[kind].surface = NULL;
    note_holders();
    session_leave();
    return is_held;
}

void locks_free(void)
{
    if (locks.are_held) /* At exit, another thread may still be using the pointer. */
        return;
    for (int buffer = 0; buffer < BUFFER_COUNT; buffer++)
        surface_free(&surfaces.pixels[buffer]);
    surface_free(&surfaces.markers[0]);
    surface_free(&surfaces.markers[1]);
    surface_free(&surfaces.spare);
}
