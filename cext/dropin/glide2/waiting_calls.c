#include "waiting_calls.h"

void FX_CALL grSstIdle(void)
{
    SEND_AND_WAIT_IF(true, put_grSstIdle())
}

void FX_CALL grTexDownloadMipMapLevelPartial(GrChipID_t tmu, FxU32 address, GrLOD_t this_lod, GrLOD_t large_lod,
                                             GrAspectRatio_t aspect, GrTextureFormat_t format, FxU32 even_odd,
                                             const void *texels, FxI32 first_row, FxI32 last_row)
{
    SEND_AND_WAIT_IF(may_cross_banks(address),
                     put_grTexDownloadMipMapLevelPartial(tmu, address, this_lod, large_lod, aspect, format, even_odd,
                                                         texels, first_row, last_row))
}

void FX_CALL grTexCombineFunction(GrChipID_t tmu, GrTextureCombineFnc_t function)
{
    SEND_AND_WAIT_IF((FxU32)function > GR_TEXTURECOMBINE_ONE, put_grTexCombineFunction(tmu, function))
}

void FX_CALL guTexCombineFunction(GrChipID_t tmu, GrTextureCombineFnc_t function)
{
    SEND_AND_WAIT_IF((FxU32)function > GR_TEXTURECOMBINE_ONE, put_guTexCombineFunction(tmu, function))
}

void FX_CALL guMPDrawTriangle(const GrVertex *a, const GrVertex *b, const GrVertex *c)
{
    SEND_AND_WAIT_IF(errors_have_callback(), put_guMPDrawTriangle(a, b, c))
}
