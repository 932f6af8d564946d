#include "waiting_calls.h"

void FX_CALL grSstSelect(FxI32 board)
{
    SEND_AND_WAIT_IF(board != 0, put_grSstSelect(board))
}

void FX_CALL grTexMipMapMode(GrChipID_t tmu, GrMipMapMode_t mode, FxBool lod_blend)
{
    SEND_AND_WAIT_IF((FxU32)mode > GR_MIPMAP_NEAREST_DITHER, put_grTexMipMapMode(tmu, mode, lod_blend))
}

void FX_CALL grTexDownloadMipMap(GrChipID_t tmu, FxU32 address, FxU32 even_odd, GrTexInfo *info)
{
    SEND_AND_WAIT_IF(may_cross_banks(address), put_grTexDownloadMipMap(tmu, address, even_odd, info))
}

void FX_CALL grTexDownloadMipMapLevel(GrChipID_t tmu, FxU32 address, GrLOD_t this_lod, GrLOD_t large_lod,
                                      GrAspectRatio_t aspect, GrTextureFormat_t format, FxU32 even_odd,
                                      const void *texels)
{
    SEND_AND_WAIT_IF(may_cross_banks(address),
                     put_grTexDownloadMipMapLevel(tmu, address, this_lod, large_lod, aspect, format, even_odd, texels))
}
