/* The library's copy of Glide 3's vertex layout, which says which bytes behind a pointer to a vertex are read.
 * This file has every call that can change it. */

#include "calls.h"
#include "saved_state.h"

static const struct {
    uint32_t name, words;
} PARAMETERS[] = {VERTEX_PARAMETERS};
enum { PARAMETER_COUNT = sizeof PARAMETERS / sizeof *PARAMETERS };

struct layout {
    uint16_t offsets[PARAMETER_COUNT];
    uint16_t enabled; /* This has a bit for each parameter. */
};

/* What the host's block holds, for a state or a layout. */
struct saved {
    struct ticket ticket;
    struct layout layout;
    uint32_t is_clip_space;
};

static struct layout layout;
static bool is_clip_space, is_initialized;
struct vertex_words vertex_words = {.bytes = 8, .count = 2, .offsets = {0, 4}};

static bool is_read(int parameter)
{
    uint32_t name = PARAMETERS[parameter].name;
    return layout.enabled >> parameter & 1 || name == GR_PARAM_XY || (name == GR_PARAM_W && is_clip_space);
}

static void list_words_and_leave(void)
{
    struct vertex_words *words = &vertex_words;
    uint64_t covered = 0; /* This has a bit for each aligned word near the start of the vertex. */
    words->bytes = words->count = 0;
    for (int i = 0; i < PARAMETER_COUNT; i++)
        for (uint32_t word = 0; is_read(i) && word < PARAMETERS[i].words; word++) {
            uint32_t offset = words->offsets[words->count++] = layout.offsets[i] + 4 * word;
            if (offset + 4 > words->bytes)
                words->bytes = offset + 4;
            if (offset % 4 == 0 && offset / 4 < MAX_VERTEX_WORDS)
                covered |= (uint64_t)1 << offset / 4;
        }
    words->has_gaps = 4u * __builtin_popcountll(covered) != words->bytes;
    session_leave();
}

void FX_CALL grVertexLayout(FxU32 parameter, FxI32 offset, FxU32 mode)
{
    if (!session_enter())
        return;
    put_grVertexLayout(parameter, offset, mode);
    bool is_in_range = (uint32_t)offset <= MAX_VERTEX_OFFSET;
    for (int i = 0; i < PARAMETER_COUNT; i++)
        if (PARAMETERS[i].name == parameter && (is_in_range || !mode)) {
            if (is_in_range)
                layout.offsets[i] = offset;
            layout.enabled = (layout.enabled & ~(1 << i)) | (mode != 0) << i;
        }
    list_words_and_leave();
}

void FX_CALL grCoordinateSpace(GrCoordinateSpaceMode_t space)
{
    if (!session_enter())
        return;
    put_grCoordinateSpace(space);
    if (space <= GR_CLIP_COORDS)
        is_clip_space = space == GR_CLIP_COORDS;
    list_words_and_leave();
}

FxBool FX_CALL grReset(FxU32 name)
{
    if (!session_enter())
        return FXFALSE;
    put_grReset(name);
    if (name == GR_VERTEX_PARAMETER)
        layout = (struct layout){0};
    FxBool is_known = await_reply(FXFALSE).result;
    list_words_and_leave();
    return is_known;
}

void FX_CALL grGlideInit(void)
{
    if (!session_enter())
        return;
    put_grGlideInit();
    if (!is_initialized)
        layout = (struct layout){0};
    is_initialized = true;
    list_words_and_leave();
}

void FX_CALL grGlideShutdown(void)
{
    if (!session_enter())
        return;
    put_grGlideShutdown();
    is_initialized = false;
    session_leave();
}

GrContext_t FX_CALL grSstWinOpen(FxU32 window, GrScreenResolution_t resolution, GrScreenRefresh_t refresh,
                                 GrColorFormat_t color_format, GrOriginLocation_t origin, FxI32 color_buffers,
                                 FxI32 aux_buffers)
{
    if (!session_enter())
        return 0;
    put_grSstWinOpen(window, resolution, refresh, color_format, origin, color_buffers, aux_buffers);
    GrContext_t context = await_reply(0).result;
    if (context)
        is_clip_space = false;
    list_words_and_leave();
    return context;
}

static void save(void *block, size_t block_bytes, bool (*put)(uint32_t slot), enum topic topic)
{
    if (!block || !session_enter())
        return;
    uint32_t slot = slot_to_fill();
    put(slot);
    struct saved saved = {ticket_for(slot, topic), layout, topic == ASK_STATE_SLOT && is_clip_space};
    memcpy(memset(block, 0, block_bytes), &saved, sizeof saved);
    session_leave();
}

void FX_CALL grGlideGetState(void *state)
{
    save(state, SAVED_STATE_BYTES, put_grGlideGetState, ASK_STATE_SLOT);
}

void FX_CALL grGlideGetVertexLayout(void *block)
{
    save(block, SAVED_LAYOUT_BYTES, put_grGlideGetVertexLayout, ASK_LAYOUT_SLOT);
}

void FX_CALL grGlideSetState(const void *state)
{
    if (!state || !session_enter())
        return;
    struct saved saved;
    memcpy(&saved, state, sizeof saved);
    bool is_open = transport.card.width;
    if (ticket_is_valid(saved.ticket, __func__) && put_grGlideSetState(saved.ticket.slot) && is_open) {
        layout = saved.layout;
        is_clip_space = saved.is_clip_space;
    }
    list_words_and_leave();
}

void FX_CALL grGlideSetVertexLayout(const void *block)
{
    if (!block || !session_enter())
        return;
    struct saved saved;
    memcpy(&saved, block, sizeof saved);
    if (ticket_is_valid(saved.ticket, __func__) && put_grGlideSetVertexLayout(saved.ticket.slot))
        layout = saved.layout;
    list_words_and_leave();
}
