/* grLfbLock and grLfbUnlock. aperture.h has the memory that they hand out. */

#include "calls.h"

/* Waits for the device's reply to a grLfbLock, and fills in the stride and the write mode if it was granted. */
static bool await_lock(enum access lock, uint32_t buffer, uint32_t *stride, uint32_t *write_mode)
{
    bool is_granted = aperture_await_lock(lock).result;
    if (is_granted) {
        memcpy(stride, transport.channel->output, 4);
        memcpy(write_mode, transport.channel->output + 4, 4);
    }
    if (!transport.is_lost)
        return is_granted;

    /* Programs retry until a lock succeeds, so without a device they get memory whose stores are discarded. */
    if (*write_mode == GR_LFBWRITEMODE_ANY)
        *write_mode = buffer == GR_BUFFER_AUXBUFFER ? GR_LFBWRITEMODE_ZA16 : GR_LFBWRITEMODE_565;
    *stride = MAX_SCREEN_SIDE * (lock == WRITE_LOCK ? lfb_pixel_bytes(*write_mode) : 2);
    return *stride && transport.card.width;
}

FxBool FX_CALL grLfbLock(GrLock_t type, GrBuffer_t buffer, GrLfbWriteMode_t write_mode, GrOriginLocation_t origin,
                         FxBool pixel_pipeline, GrLfbInfo_t *info)
{
    if (!info || !session_enter())
        return FXFALSE;
    put_grLfbLock(type, buffer, write_mode, origin, pixel_pipeline, info);
    uint32_t lock = type & ~GR_LFB_NOIDLE, stride = 0, granted_mode = write_mode;
    void *pointer = NULL;
    if (lock <= WRITE_LOCK && (uint32_t)buffer < BUFFER_COUNT && await_lock(lock, buffer, &stride, &granted_mode)) {
        pointer = aperture_lock(lock, buffer);
        if (!pointer)
            put_grLfbUnlock(type, buffer);
    }
    if (pointer) {
        info->lfbPtr = pointer;
        info->strideInBytes = stride;
        info->origin = origin;
        if (lock == WRITE_LOCK)
            info->writeMode = granted_mode;
    }
    session_leave();
    return pointer != NULL;
}

/* The result follows from what is held, so nothing waits for the device. */
FxBool FX_CALL grLfbUnlock(GrLock_t type, GrBuffer_t buffer)
{
    if (!session_enter())
        return FXFALSE;
    put_grLfbUnlock(type, buffer);
    uint32_t lock = type & ~GR_LFB_NOIDLE;
    bool was_held = lock <= WRITE_LOCK && aperture_unlock(lock, buffer);
    session_leave();
    return was_held;
}
