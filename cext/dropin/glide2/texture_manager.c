/* The host's view of the guTex manager's records. The driver has the real ones; these are copied from it on demand. */

#include "calls.h"

static GrMipMapInfo records[MAX_MIPMAPS_PER_SST];
static bool is_lent[MAX_MIPMAPS_PER_SST]; /* The host has its address, and expects it to stay true. */

/* An unused record is all zeros. Null if the handle is out of range. */
static GrMipMapInfo *fetch(uint32_t handle)
{
    if (handle >= MAX_MIPMAPS_PER_SST)
        return NULL;
    GrMipMapInfo *record = &records[handle];
    uint32_t bytes = transport_ask((struct question){.topic = ASK_TEXTURE, .subject = handle}).output_bytes;
    if (!bytes)
        return memset(record, 0, sizeof *record);
    /* The output is the structure without its one pointer. */
    struct reply reply = {.output = transport.channel->output, .output_bytes = bytes};
    take_output(&reply, record, offsetof(GrMipMapInfo, aspect_ratio) + sizeof record->aspect_ratio, 1, 0);
    take_output(&reply, &record->format, sizeof *record - offsetof(GrMipMapInfo, format), 1, 0);
    return record;
}

static void keep_true(uint32_t handle)
{
    if (handle < MAX_MIPMAPS_PER_SST && is_lent[handle])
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

GrMipMapInfo *guTexGetMipMapInfo(GrMipMapId_t handle)
{
    if (!session_enter())
        return NULL;
    GrMipMapInfo *record = fetch(handle);
    if (record)
        is_lent[handle] = true;
    session_leave();
    return record;
}

GrMipMapId_t guTexAllocateMemory(GrChipID_t tmu, FxU8 even_odd, FxI32 width, FxI32 height, GrTextureFormat_t format,
                                 GrMipMapMode_t mipmap_mode, GrLOD_t small_lod, GrLOD_t large_lod,
                                 GrAspectRatio_t aspect, GrTextureClampMode_t s_clamp, GrTextureClampMode_t t_clamp,
                                 GrTextureFilterMode_t min_filter, GrTextureFilterMode_t mag_filter, float lod_bias,
                                 FxBool lod_blend)
{
    if (!session_enter())
        return GR_NULL_MIPMAP_HANDLE;
    put_guTexAllocateMemory(tmu, even_odd, width, height, format, mipmap_mode, small_lod, large_lod, aspect, s_clamp,
                            t_clamp, min_filter, mag_filter, lod_bias, lod_blend);
    GrMipMapId_t handle = await_reply(GR_NULL_MIPMAP_HANDLE).result;
    if (handle < MAX_MIPMAPS_PER_SST)
        records[handle].data = NULL;
    keep_true(handle);
    session_leave();
    return handle;
}

FxBool guTexChangeAttributes(GrMipMapId_t handle, FxI32 width, FxI32 height, GrTextureFormat_t format,
                             GrMipMapMode_t mipmap_mode, GrLOD_t small_lod, GrLOD_t large_lod, GrAspectRatio_t aspect,
                             GrTextureClampMode_t s_clamp, GrTextureClampMode_t t_clamp,
                             GrTextureFilterMode_t min_filter, GrTextureFilterMode_t mag_filter)
{
    if (!session_enter())
        return FXFALSE;
    put_guTexChangeAttributes(handle, width, height, format, mipmap_mode, small_lod, large_lod, aspect, s_clamp,
                              t_clamp, min_filter, mag_filter);
    FxBool is_changed = await_reply(FXFALSE).result;
    keep_true(handle);
    session_leave();
    return is_changed;
}

void guTexDownloadMipMap(GrMipMapId_t handle, const void *texels, const GuNccTable *table)
{
    if (!session_enter())
        return;
    put_guTexDownloadMipMap(handle, texels, table);
    if (handle < MAX_MIPMAPS_PER_SST && texels)
        records[handle].data = (void *)texels;
    keep_true(handle);
    session_leave();
}

void guTexMemReset(void)
{
    if (!session_enter())
        return;
    put_guTexMemReset();
    memset(records, 0, sizeof records);
    session_leave();
}

/* A new screen resets the manager too. */
FxBool grSstWinOpen(FxU32 window, GrScreenResolution_t resolution, GrScreenRefresh_t refresh,
                    GrColorFormat_t color_format, GrOriginLocation_t origin, FxI32 color_buffers, FxI32 aux_buffers)
{
    if (!session_enter())
        return FXFALSE;
    put_grSstWinOpen(window, resolution, refresh, color_format, origin, color_buffers, aux_buffers);
    FxBool is_open = await_reply(FXFALSE).result;
    if (is_open)
        memset(records, 0, sizeof records);
    session_leave();
    return is_open;
}
