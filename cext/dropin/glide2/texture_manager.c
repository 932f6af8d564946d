/* The host's view of the guTex manager's records. They are copied from the driver when they are needed. */

#include "calls.h"

static GrMipMapInfo records[MAX_MIPMAPS_PER_SST];
static bool is_exposed[MAX_MIPMAPS_PER_SST]; /* The host has the address, so the record must stay up to date. */

/* An unused record is all zeros. Returns null if the handle is out of range. */
static GrMipMapInfo *fetch(uint32_t handle)
{
    if (handle >= MAX_MIPMAPS_PER_SST)
        return NULL;
    GrMipMapInfo *record = &records[handle];
    struct reply reply = ask_device((struct question){.topic = ASK_TEXTURE, .arguments = {handle}});
    if (!reply.output_bytes)
        return memset(record, 0, sizeof *record);
    /* The output is the structure without its one pointer. */
    take_output(&reply, record, offsetof(GrMipMapInfo, aspect_ratio) + sizeof record->aspect_ratio, 1, 0);
    take_output(&reply, &record->format, sizeof *record - offsetof(GrMipMapInfo, format), 1, 0);
    return record;
}

static void update_if_exposed(uint32_t handle)
{
    if (handle < MAX_MIPMAPS_PER_SST && is_exposed[handle])
        fetch(handle);
}

int64_t mipmap_bytes(uint32_t handle)
{
    const GrMipMapInfo *record = fetch(handle);
    if (!record || !record->valid)
        return 0;
    return chain_bytes(2, record->lod_min, record->lod_max, record->aspect_ratio, record->format);
}

int64_t mipmap_level_bytes(uint32_t handle, uint32_t lod)
{
    const GrMipMapInfo *record = fetch(handle);
    return record && record->valid ? chain_bytes(2, lod, lod, record->aspect_ratio, record->format) : 0;
}

int64_t mipmap_table_bytes(uint32_t handle)
{
    const GrMipMapInfo *record = fetch(handle);
    bool has_table = record && (record->format == GR_TEXFMT_YIQ_422 || record->format == GR_TEXFMT_AYIQ_8422);
    return has_table ? NCC_TABLE_BYTES : 0;
}

GrMipMapInfo *FX_CALL guTexGetMipMapInfo(GrMipMapId_t handle)
{
    if (!session_enter())
        return NULL;
    GrMipMapInfo *record = fetch(handle);
    if (record)
        is_exposed[handle] = true;
    session_leave();
    return record;
}

GrMipMapId_t FX_CALL guTexAllocateMemory(GrChipID_t tmu, FxU8 even_odd, FxI32 width, FxI32 height,
                                         GrTextureFormat_t format, GrMipMapMode_t mipmap_mode, GrLOD_t small_lod,
                                         GrLOD_t large_lod, GrAspectRatio_t aspect, GrTextureClampMode_t s_clamp,
                                         GrTextureClampMode_t t_clamp, GrTextureFilterMode_t min_filter,
                                         GrTextureFilterMode_t mag_filter, float lod_bias, FxBool lod_blend)
{
    if (!session_enter())
        return GR_NULL_MIPMAP_HANDLE;
    put_guTexAllocateMemory(tmu, even_odd, width, height, format, mipmap_mode, small_lod, large_lod, aspect, s_clamp,
                            t_clamp, min_filter, mag_filter, lod_bias, lod_blend);
    GrMipMapId_t handle = await_reply(GR_NULL_MIPMAP_HANDLE).result;
    if (handle < MAX_MIPMAPS_PER_SST)
        records[handle].data = NULL;
    update_if_exposed(handle);
    session_leave();
    return handle;
}

FxBool FX_CALL guTexChangeAttributes(GrMipMapId_t handle, FxI32 width, FxI32 height, GrTextureFormat_t format,
                                     GrMipMapMode_t mipmap_mode, GrLOD_t small_lod, GrLOD_t large_lod,
                                     GrAspectRatio_t aspect, GrTextureClampMode_t s_clamp, GrTextureClampMode_t t_clamp,
                                     GrTextureFilterMode_t min_filter, GrTextureFilterMode_t mag_filter)
{
    if (!session_enter())
        return FXFALSE;
    put_guTexChangeAttributes(handle, width, height, format, mipmap_mode, small_lod, large_lod, aspect, s_clamp,
                              t_clamp, min_filter, mag_filter);
    FxBool is_changed = await_reply(FXFALSE).result;
    update_if_exposed(handle);
    session_leave();
    return is_changed;
}

void FX_CALL guTexDownloadMipMap(GrMipMapId_t handle, const void *texels, const GuNccTable *table)
{
    if (!session_enter())
        return;
    put_guTexDownloadMipMap(handle, texels, table);
    if (handle < MAX_MIPMAPS_PER_SST && texels)
        records[handle].data = (void *)texels;
    update_if_exposed(handle);
    session_leave();
}

void FX_CALL guTexMemReset(void)
{
    if (!session_enter())
        return;
    put_guTexMemReset();
    memset(records, 0, sizeof records);
    session_leave();
}

/* A new screen resets the manager too. */
static FxBool finish_opening(void)
{
    FxBool is_open = await_reply(FXFALSE).result;
    if (is_open)
        memset(records, 0, sizeof records);
    session_leave();
    return is_open;
}

FxBool FX_CALL grSstWinOpen(FxU32 window, GrScreenResolution_t resolution, GrScreenRefresh_t refresh,
                            GrColorFormat_t color_format, GrOriginLocation_t origin, FxI32 color_buffers,
                            FxI32 aux_buffers)
{
    if (!session_enter())
        return FXFALSE;
    put_grSstWinOpen(window, resolution, refresh, color_format, origin, color_buffers, aux_buffers);
    return finish_opening();
}

FxBool FX_CALL grSstOpen(GrScreenResolution_t resolution, GrScreenRefresh_t refresh, GrColorFormat_t color_format,
                         GrOriginLocation_t origin, GrSmoothingMode_t smoothing, FxI32 buffers)
{
    if (!session_enter())
        return FXFALSE;
    put_grSstOpen(resolution, refresh, color_format, origin, smoothing, buffers);
    return finish_opening();
}
