/* Glide 2.1's ways into the frame buffer, which need no lock. */

#include "calls.h"

const FxU32 *FX_CALL grLfbGetReadPtr(GrBuffer_t buffer)
{
    if (!session_enter())
        return NULL;
    put_grLfbGetReadPtr(buffer);
    void *pointer = aperture_pointer(READ_LOCK);
    session_leave();
    return pointer;
}

void *FX_CALL grLfbGetWritePtr(GrBuffer_t buffer)
{
    if (!session_enter())
        return NULL;
    put_grLfbGetWritePtr(buffer);
    void *pointer = aperture_pointer(WRITE_LOCK);
    session_leave();
    return pointer;
}

void FX_CALL grLfbBegin(void)
{
    if (!session_enter())
        return;
    put_grLfbBegin();
    aperture_set_begun(true);
    session_leave();
}

void FX_CALL grLfbEnd(void)
{
    if (!session_enter())
        return;
    put_grLfbEnd();
    aperture_set_begun(false);
    session_leave();
}

/* The next two do nothing in later versions, where programs may pass them anything. */
static bool copies_region(FxI32 x, FxI32 y, FxI32 width, FxI32 height, const void *pixels)
{
    await_device();
    if (!transport.card.is_glide_2_1 || !transport.card.width || !pixels || width <= 0 || height <= 0)
        return false;
    const FxI32 side = transport.card.lfb_side;
    bool fits = x >= 0 && y >= 0 && width <= side - x && height <= side - y;
    if (!fits)
        errors_raise(false, "a region of %dx%d at %d, %d lies outside the linear frame buffer.", width, height, x, y);
    return fits;
}

void FX_CALL guFbReadRegion(FxI32 x, FxI32 y, FxI32 width, FxI32 height, void *pixels, FxI32 stride)
{
    if (!session_enter())
        return;
    put_guFbReadRegion(x, y, width, height, pixels, stride);
    for (FxI32 row = 0, rows = copies_region(x, y, width, height, pixels) ? height : 0; row < rows; row++) {
        put_word(put_word(put_word(begin_record("lfbRead", OPCODE_lfbRead, 12, 0), x), y + row), width);
        transport_end_call();
        struct reply reply = await_reply(0);
        take_output(&reply, (uint8_t *)pixels + (ptrdiff_t)row * stride, 2 * width, 1, 0);
    }
    session_leave();
}

void FX_CALL guFbWriteRegion(FxI32 x, FxI32 y, FxI32 width, FxI32 height, void *pixels, FxI32 stride)
{
    if (!session_enter())
        return;
    put_guFbWriteRegion(x, y, width, height, pixels, stride);
    for (FxI32 row = 0, rows = copies_region(x, y, width, height, pixels) ? height : 0; row < rows; row++)
        aperture_send_store(x, y + row, (uint8_t *)pixels + (ptrdiff_t)row * stride,
                            width * transport.card.pixel_bytes);
    session_leave();
}
