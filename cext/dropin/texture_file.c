/* 3dfx's .3df texture files: four lines of text, perhaps a table, then the texels. Numbers are big-endian. */

#include <endian.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "exports.h"
#include "lengths.h"

enum { HEADER_LINES = 4, MAX_HEADER_BYTES = 99, FORMAT_COUNT = 16 };

static const char *const FORMAT_NAMES[FORMAT_COUNT] = {
    [GR_TEXFMT_RGB_332] = "rgb332",
    [GR_TEXFMT_YIQ_422] = "yiq",
    [GR_TEXFMT_ALPHA_8] = "a8",
    [GR_TEXFMT_INTENSITY_8] = "i8",
    [GR_TEXFMT_ALPHA_INTENSITY_44] = "ai44",
    [GR_TEXFMT_P_8] = "p8",
    [GR_TEXFMT_ARGB_8332] = "argb8332",
    [GR_TEXFMT_AYIQ_8422] = "ayiq8422",
    [GR_TEXFMT_RGB_565] = "rgb565",
    [GR_TEXFMT_ARGB_1555] = "argb1555",
    [GR_TEXFMT_ARGB_4444] = "argb4444",
    [GR_TEXFMT_ALPHA_INTENSITY_88] = "ai88",
    [GR_TEXFMT_AP_88] = "ap88",
};

static int format_named(const char *name)
{
    for (int format = 0; format < FORMAT_COUNT; format++)
        if (FORMAT_NAMES[format] && strcasecmp(name, FORMAT_NAMES[format]) == 0)
            return format;
    return -1;
}

/* -1 unless it is a power of two up to `largest`. */
static int exact_log2(int number, int largest)
{
    return number > 0 && number <= largest && __builtin_popcount(number) == 1 ? __builtin_ctz(number) : -1;
}

static bool read_header_text(FILE *file, char text[MAX_HEADER_BYTES + 1])
{
    int length = 0;
    for (int lines = 0, letter; lines < HEADER_LINES; lines += letter == '\n') {
        letter = getc(file);
        if (letter == EOF || length == MAX_HEADER_BYTES)
            return false;
        text[length++] = (char)letter;
    }
    text[length] = '\0';
    return true;
}

static bool read_header(FILE *file, Gu3dfInfo *info)
{
    char text[MAX_HEADER_BYTES + 1], name[sizeof text];
    int shortest, longest, across, down;
    if (!read_header_text(file, text) || sscanf(text, "3df v%*s %s lod range: %9d %9d aspect ratio: %9d %9d", name,
                                                &shortest, &longest, &across, &down) != 5)
        return false;

    int format = format_named(name), small_log2 = exact_log2(shortest, 256), large_log2 = exact_log2(longest, 256);
    int across_log2 = exact_log2(across, 8), down_log2 = exact_log2(down, 8);
    if (format < 0 || small_log2 < 0 || large_log2 < small_log2 || across_log2 < 0 || down_log2 < 0 ||
        (across > 1 && down > 1))
        return false;

    /* The renumbering between the two versions is its own inverse. */
    uint32_t small = glide2_level(GLIDE_API, SMALLEST_LEVEL - small_log2);
    uint32_t large = glide2_level(GLIDE_API, SMALLEST_LEVEL - large_log2);
    uint32_t aspect = glide2_aspect(GLIDE_API, SQUARE_ASPECT - across_log2 + down_log2);
    info->header = (Gu3dfHeader){
        .width = longest / down,
        .height = longest / across,
        .small_lod = small,
        .large_lod = large,
        .aspect_ratio = aspect,
        .format = format,
    };
    info->mem_required = chain_bytes(GLIDE_API, small, large, aspect, format);
    return true;
}

static bool read_ncc_table(FILE *file, GuNccTable *table)
{
    struct {
        uint16_t y[16], i_then_q[8][3];
    } stored;
    if (fread(&stored, sizeof stored, 1, file) != 1)
        return false;
    for (int n = 0; n < 16; n++)
        table->yRGB[n] = (FxU8)be16toh(stored.y[n]);
    memcpy(table->packed_data, table->yRGB, sizeof table->yRGB);
    for (int n = 0; n < 8; n++) {
        FxI16 *rgb = n < 4 ? table->iRGB[n] : table->qRGB[n - 4];
        for (int channel = 0; channel < 3; channel++)
            rgb[channel] = be16toh(stored.i_then_q[n][channel]) & 0x1FF;
        table->packed_data[4 + n] = rgb[0] << 18 | rgb[1] << 9 | rgb[2];
    }
    return true;
}

static bool read_palette(FILE *file, GuTexPalette *palette)
{
    if (fread(palette, sizeof *palette, 1, file) != 1)
        return false;
    for (int n = 0; n < 256; n++)
        palette->data[n] = be32toh(palette->data[n]);
    return true;
}

static bool read_table(FILE *file, Gu3dfInfo *info)
{
    switch (info->header.format) {
    case GR_TEXFMT_YIQ_422:
    case GR_TEXFMT_AYIQ_8422:
        return read_ncc_table(file, &info->table.nccTable);
    case GR_TEXFMT_P_8:
    case GR_TEXFMT_AP_88:
        return read_palette(file, &info->table.palette);
    default:
        return true;
    }
}

static bool read_texels(FILE *file, Gu3dfInfo *info)
{
    uint8_t *bytes = info->data;
    if (fread(bytes, info->mem_required, 1, file) != 1)
        return false;
    for (uint32_t at = 0; at < info->mem_required && texel_bytes(info->header.format) == 2; at += 2) {
        uint8_t high = bytes[at];
        bytes[at] = bytes[at + 1];
        bytes[at + 1] = high;
    }
    return true;
}

static FxBool read_file(const char *path, Gu3dfInfo *info, bool is_whole)
{
    FILE *file = path && info ? fopen(path, "rbe") : NULL;
    if (!file)
        return FXFALSE;
    bool is_read = read_header(file, info);
    if (is_whole)
        is_read = is_read && info->data && read_table(file, info) && read_texels(file, info);
    fclose(file);
    return is_read;
}

FxBool gu3dfGetInfo(const char *path, Gu3dfInfo *info)
{
    return read_file(path, info, false);
}

FxBool gu3dfLoad(const char *path, Gu3dfInfo *info)
{
    return read_file(path, info, true);
}
