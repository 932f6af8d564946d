/* Calls that give nothing back and yet may have to wait: to idle, or so that an error reaches the callback before the
 * call returns. Waiting is slow, so most of them do it only for arguments that could be at fault. */

#include "calls.h"

enum { TEXTURE_BANK_BYTES = 2 << 20, LARGEST_CHAIN_BYTES = 256 << 10 };

#define SEND_AND_WAIT_IF(condition, put) \
    if (session_enter()) {               \
        if (put && (condition))          \
            await_device();              \
        session_leave();                 \
    }

static bool may_cross_banks(FxU32 address)
{
    return errors_have_callback() && TEXTURE_BANK_BYTES - address <= LARGEST_CHAIN_BYTES;
}

void grSstSelect(FxI32 board)
{
    SEND_AND_WAIT_IF(board != 0, put_grSstSelect(board))
}

void grTexMipMapMode(GrChipID_t tmu, GrMipMapMode_t mode, FxBool lod_blend)
{
    SEND_AND_WAIT_IF((FxU32)mode > GR_MIPMAP_NEAREST_DITHER, put_grTexMipMapMode(tmu, mode, lod_blend))
}

void grTexDownloadMipMap(GrChipID_t tmu, FxU32 address, FxU32 even_odd, GrTexInfo *info)
{
    SEND_AND_WAIT_IF(may_cross_banks(address), put_grTexDownloadMipMap(tmu, address, even_odd, info))
}

void grTexDownloadMipMapLevel(GrChipID_t tmu, FxU32 address, GrLOD_t this_lod, GrLOD_t large_lod,
                              GrAspectRatio_t aspect, GrTextureFormat_t format, FxU32 even_odd, const void *texels)
{
    SEND_AND_WAIT_IF(may_cross_banks(address),
                     put_grTexDownloadMipMapLevel(tmu, address, this_lod, large_lod, aspect, format, even_odd, texels))
}

#if GLIDE_API == 3

void grFinish(void)
{
    SEND_AND_WAIT_IF(true, put_grFinish())
}

#else

void grSstIdle(void)
{
    SEND_AND_WAIT_IF(true, put_grSstIdle())
}

void grTexDownloadMipMapLevelPartial(GrChipID_t tmu, FxU32 address, GrLOD_t this_lod, GrLOD_t large_lod,
                                     GrAspectRatio_t aspect, GrTextureFormat_t format, FxU32 even_odd,
                                     const void *texels, FxI32 first_row, FxI32 last_row)
{
    SEND_AND_WAIT_IF(may_cross_banks(address),
                     put_grTexDownloadMipMapLevelPartial(tmu, address, this_lod, large_lod, aspect, format, even_odd,
                                                         texels, first_row, last_row))
}

void grTexCombineFunction(GrChipID_t tmu, GrTextureCombineFnc_t function)
{
    SEND_AND_WAIT_IF((FxU32)function > GR_TEXTURECOMBINE_ONE, put_grTexCombineFunction(tmu, function))
}

void guTexCombineFunction(GrChipID_t tmu, GrTextureCombineFnc_t function)
{
    SEND_AND_WAIT_IF((FxU32)function > GR_TEXTURECOMBINE_ONE, put_guTexCombineFunction(tmu, function))
}

void guMPDrawTriangle(const GrVertex *a, const GrVertex *b, const GrVertex *c)
{
    SEND_AND_WAIT_IF(errors_have_callback(), put_guMPDrawTriangle(a, b, c))
}

#endif
