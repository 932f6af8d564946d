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
struct vertex_parts vertex_parts = {.bytes = 8, .move_count = 1, .moves = {{0, 8}}};

static bool is_read(int parameter)
{
    uint32_t name = PARAMETERS[parameter].name;
    return layout.enabled >> parameter & 1 || name == GR_PARAM_XY || (name == GR_PARAM_W && is_clip_space);
}

/* Covers a run of bytes with the largest moves that fit in it. The last one may overlap the one before. */
static void add_moves(uint32_t start, uint32_t end)
{
    uint32_t bytes = end - start >= 16 ? 16 : end - start >= 8 ? 8 : 4;
    for (uint32_t at = start; at < end; at += bytes)
        vertex_parts.moves[vertex_parts.move_count++] = (struct move){at + bytes < end ? at : end - bytes, bytes};
}

static void find_parts(void)
{
    struct span {
        uint32_t start, end;
    } spans[PARAMETER_COUNT];
    int count = 0;
    for (int i = 0; i < PARAMETER_COUNT; i++)
        if (is_read(i)) { /* This is an insertion sort. */
            int place = count++;
            for (; place && spans[place - 1].start > layout.offsets[i]; place--)
                spans[place] = spans[place - 1];
            spans[place] = (struct span){layout.offsets[i], layout.offsets[i] + 4 * PARAMETERS[i].words};
        }

    struct span run = spans[0];
    vertex_parts.move_count = 0;
    for (int i = 1; i < count; i++)
        if (spans[i].start > run.end) {
            add_moves(run.start, run.end);
            run = spans[i];
        } else if (spans[i].end > run.end) {
            run.end = spans[i].end;
        }
    add_moves(run.start, run.end);
    vertex_parts.bytes = run.end;
    vertex_parts.has_gaps = run.start > 0; /* The last run starts at 0 only if it is the only one. */
}

/* Most of the calls below leave the layout as it was, and some programs make them for every triangle. */
static void update_parts_and_leave(void)
{
    static struct layout known_layout;
    static bool was_clip_space;
    if (is_clip_space != was_clip_space || memcmp(&layout, &known_layout, sizeof layout) != 0) {
        known_layout = layout;
        was_clip_space = is_clip_space;
        find_parts();
    }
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
    update_parts_and_leave();
}

void FX_CALL grCoordinateSpace(GrCoordinateSpaceMode_t space)
{
    if (!session_enter())
        return;
    put_grCoordinateSpace(space);
    if (space <= GR_CLIP_COORDS)
        is_clip_space = space == GR_CLIP_COORDS;
    update_parts_and_leave();
}

FxBool FX_CALL grReset(FxU32 name)
{
    if (!session_enter())
        return FXFALSE;
    put_grReset(name);
    if (name == GR_VERTEX_PARAMETER)
        layout = (struct layout){0};
    FxBool is_known = await_reply(FXFALSE).result;
    update_parts_and_leave();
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
    update_parts_and_leave();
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
    update_parts_and_leave();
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
    update_parts_and_leave();
}

void FX_CALL grGlideSetVertexLayout(const void *block)
{
    if (!block || !session_enter())
        return;
    struct saved saved;
    memcpy(&saved, block, sizeof saved);
    if (ticket_is_valid(saved.ticket, __func__) && put_grGlideSetVertexLayout(saved.ticket.slot))
        layout = saved.layout;
    update_parts_and_leave();
}
