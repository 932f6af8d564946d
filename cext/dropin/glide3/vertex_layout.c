/* The library's copy of Glide 3's vertex layout, which says how many bytes lie behind a pointer to a vertex.
 * Here is every call that can change it. */

#include "calls.h"
#include "saved_state.h"

enum { STATE_BYTES = 588, LAYOUT_BYTES = 100, POSITION = 0, CLIP_W = 1 };

static const struct {
    uint32_t name, bytes;
} PARAMETERS[] = {
    [POSITION] = {GR_PARAM_XY, 8}, [CLIP_W] = {GR_PARAM_W, 4},
    {GR_PARAM_Z, 4}, {GR_PARAM_Q, 4}, {GR_PARAM_A, 4}, {GR_PARAM_RGB, 12}, {GR_PARAM_PARGB, 4},
    {GR_PARAM_ST0, 8}, {GR_PARAM_ST1, 8}, {GR_PARAM_Q0, 4}, {GR_PARAM_Q1, 4},
};
enum { PARAMETER_COUNT = sizeof PARAMETERS / sizeof *PARAMETERS };

struct layout {
    uint16_t offsets[PARAMETER_COUNT];
    uint16_t enabled; /* A bit for each. */
};

/* What the host's block holds, for a state or a layout. */
struct saved {
    struct ticket ticket;
    struct layout layout;
    uint32_t is_clip_space;
};

static struct layout layout;
static bool is_clip_space, is_initialized;
uint32_t current_vertex_bytes = 8;

static void measure_and_leave(void)
{
    uint32_t are_read = layout.enabled | 1 << POSITION | is_clip_space << CLIP_W;
    current_vertex_bytes = 0;
    for (int i = 0; i < PARAMETER_COUNT; i++)
        if (are_read >> i & 1 && layout.offsets[i] + PARAMETERS[i].bytes > current_vertex_bytes)
            current_vertex_bytes = layout.offsets[i] + PARAMETERS[i].bytes;
    session_leave();
}

void grVertexLayout(FxU32 parameter, FxI32 offset, FxU32 mode)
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
    measure_and_leave();
}

void grCoordinateSpace(GrCoordinateSpaceMode_t space)
{
    if (!session_enter())
        return;
    put_grCoordinateSpace(space);
    if (space <= GR_CLIP_COORDS)
        is_clip_space = space == GR_CLIP_COORDS;
    measure_and_leave();
}

FxBool grReset(FxU32 name)
{
    if (!session_enter())
        return FXFALSE;
    put_grReset(name);
    if (name == GR_VERTEX_PARAMETER)
        layout = (struct layout){0};
    FxBool is_known = await_reply(FXFALSE).result;
    measure_and_leave();
    return is_known;
}

void grGlideInit(void)
{
    if (!session_enter())
        return;
    put_grGlideInit();
    if (!is_initialized)
        layout = (struct layout){0};
    is_initialized = true;
    measure_and_leave();
}

void grGlideShutdown(void)
{
    if (!session_enter())
        return;
    put_grGlideShutdown();
    is_initialized = false;
    session_leave();
}

GrContext_t grSstWinOpen(FxU32 window, GrScreenResolution_t resolution, GrScreenRefresh_t refresh,
                         GrColorFormat_t color_format, GrOriginLocation_t origin, FxI32 color_buffers,
                         FxI32 aux_buffers)
{
    if (!session_enter())
        return 0;
    put_grSstWinOpen(window, resolution, refresh, color_format, origin, color_buffers, aux_buffers);
    GrContext_t context = await_reply(0).result;
    if (context)
        is_clip_space = false;
    measure_and_leave();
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

void grGlideGetState(void *state)
{
    save(state, STATE_BYTES, put_grGlideGetState, ASK_STATE_SLOT);
}

void grGlideGetVertexLayout(void *block)
{
    save(block, LAYOUT_BYTES, put_grGlideGetVertexLayout, ASK_LAYOUT_SLOT);
}

void grGlideSetState(const void *state)
{
    if (!state || !session_enter())
        return;
    struct saved saved;
    memcpy(&saved, state, sizeof saved);
    bool is_open = transport.screen.width;
    if (ticket_is_good(saved.ticket, __func__) && put_grGlideSetState(saved.ticket.slot) && is_open) {
        layout = saved.layout;
        is_clip_space = saved.is_clip_space;
    }
    measure_and_leave();
}

void grGlideSetVertexLayout(const void *block)
{
    if (!block || !session_enter())
        return;
    struct saved saved;
    memcpy(&saved, block, sizeof saved);
    if (ticket_is_good(saved.ticket, __func__) && put_grGlideSetVertexLayout(saved.ticket.slot))
        layout = saved.layout;
    measure_and_leave();
}
