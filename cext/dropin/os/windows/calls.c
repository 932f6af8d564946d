/* The exports that only the DLLs have, or that do more there. cext/generate/windows.py gives them their names. */

#include "exports.h"

#include "transport.h"
#include "window.h"

/* Calls that tell the window what to do. Only 32 bits of a window's handle count, even in a 64-bit program. */

static void open_window(uintptr_t handle)
{
    window_open(LongToHandle((LONG)handle), transport.card.width, transport.card.height);
}

uintptr_t FX_CALL windows_grSstWinOpen(FxU32 window, GrScreenResolution_t resolution, GrScreenRefresh_t refresh,
                                       GrColorFormat_t color_format, GrOriginLocation_t origin, FxI32 color_buffers,
                                       FxI32 aux_buffers)
{
    uintptr_t result = grSstWinOpen(window, resolution, refresh, color_format, origin, color_buffers, aux_buffers);
    if (result)
        open_window(window);
    return result;
}

void FX_CALL windows_grBufferSwap(FxI32 interval)
{
    grBufferSwap(interval);
    window_after_swap();
}

void FX_CALL windows_grGlideShutdown(void)
{
    grGlideShutdown();
    window_close();
}

#if GLIDE_API == 2

FxBool FX_CALL windows_grSstOpen(GrScreenResolution_t resolution, GrScreenRefresh_t refresh,
                                 GrColorFormat_t color_format, GrOriginLocation_t origin, FxI32 smoothing, FxI32 buffers)
{
    FxBool is_open = grSstOpen(resolution, refresh, color_format, origin, smoothing, buffers);
    if (is_open)
        open_window(0);
    return is_open;
}

void FX_CALL windows_grSstWinClose(void)
{
    grSstWinClose();
    window_close();
}

#else

FxBool FX_CALL windows_grSstWinClose(GrContext_t context)
{
    FxBool is_closed = grSstWinClose(context);
    if (is_closed)
        window_close();
    return is_closed;
}

#endif

/* Stand-ins for calls that reach the PCI bus or tune the hardware. Each takes as many words as its name says, since it
 * must remove them from the stack. They find no device, and do nothing. */

uintptr_t FX_CALL ignore_0(void) { return 0; }
uintptr_t FX_CALL ignore_1(FxU32 a) { return 0; }
uintptr_t FX_CALL ignore_2(FxU32 a, FxU32 b) { return 0; }
uintptr_t FX_CALL ignore_3(FxU32 a, FxU32 b, FxU32 c) { return 0; }
uintptr_t FX_CALL ignore_4(FxU32 a, FxU32 b, FxU32 c, FxU32 d) { return 0; }
uintptr_t FX_CALL ignore_5(FxU32 a, FxU32 b, FxU32 c, FxU32 d, FxU32 e) { return 0; }
uintptr_t FX_CALL ignore_6(FxU32 a, FxU32 b, FxU32 c, FxU32 d, FxU32 e, FxU32 f) { return 0; }

const char *FX_CALL windows_pciGetErrorString(void)
{
    return "softglide has no PCI bus.\n";
}
