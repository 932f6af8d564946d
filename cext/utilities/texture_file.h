/* The one reader of 3dfx's .3df texture files, for the C libraries and for Python (glide2.md, section 11).
 *
 * A file has four lines of text, perhaps a table, and then the texels. Its numbers are big-endian.
 * Include the glide.h of either version first. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lengths.h"

enum {
    HEADER_3DF_LINES = 4,
    MAX_3DF_HEADER_BYTES = 99,
    MAX_3DF_BYTES = 256 << 10, /* No header asks for more than this, so the rest of a file need not be read. */
};

/* The bytes of a file that are still to be read. After a failure, `reason` says what is wrong with the file. */
struct reader_3df {
    const uint8_t *bytes;
    size_t size;
    size_t missing; /* The file ended this many bytes early. */
    char reason[256];
};

#define REFUSE_3DF(reader, ...) (snprintf((reader)->reason, sizeof(reader)->reason, __VA_ARGS__), false)

#define FORMATS_3DF(X)                                                                                        \
    X(rgb332, RGB_332) X(yiq, YIQ_422) X(a8, ALPHA_8) X(i8, INTENSITY_8) X(ai44, ALPHA_INTENSITY_44) X(p8, P_8) \
    X(argb8332, ARGB_8332) X(ayiq8422, AYIQ_8422) X(rgb565, RGB_565) X(argb1555, ARGB_1555)                   \
    X(argb4444, ARGB_4444) X(ai88, ALPHA_INTENSITY_88) X(ap88, AP_88)

/* Returns -1 for an unknown name. */
static inline int format_of_3df(const char *name)
{
#define MATCH(text, format)       \
    if (strcmp(name, #text) == 0) \
        return GR_TEXFMT_##format;
    FORMATS_3DF(MATCH)
#undef MATCH
    return -1;
}

/* Returns -1 unless the number is a power of two up to `largest`. */
static inline int exact_log2(int number, int largest)
{
    return number > 0 && number <= largest && __builtin_popcount(number) == 1 ? __builtin_ctz(number) : -1;
}

/* 3dfx's loader takes any number that C does, so 0x40 and 0100 are 64 as well. Returns -1 for anything else. */
static inline int number_of_3df(const char *word)
{
    char *end;
    long decimal = strtol(word, &end, 10);
    if (!*end && decimal > 0 && decimal <= 256 && exact_log2(decimal, 256) >= 0)
        return decimal;
    long number = strtol(word, &end, 0);
    return !*end && number > 0 && number <= 0xFFFFFF ? number : -1;
}

static inline bool take_3df_text(struct reader_3df *reader, char text[MAX_3DF_HEADER_BYTES + 1])
{
    size_t length = 0;
    for (int lines = 0; lines < HEADER_3DF_LINES; lines += text[length++] == '\n') {
        if (length == reader->size || length == MAX_3DF_HEADER_BYTES)
            return false;
        text[length] = (char)reader->bytes[length];
    }
    text[length] = '\0';
    reader->bytes += length;
    reader->size -= length;
    return true;
}

/* Fills in `header` and `mem_required`, with the numbering of that version of Glide. */
static inline bool read_3df_header(struct reader_3df *reader, int api, Gu3dfInfo *info)
{
    char text[MAX_3DF_HEADER_BYTES + 1], name[sizeof text], words[4][16];
    if (!take_3df_text(reader, text) ||
        sscanf(text, "3df v%*s %s lod range: %15s %15s aspect ratio: %15s %15[0-9a-fA-FxX+]", name, words[0], words[1],
               words[2], words[3]) != 5)
        return REFUSE_3DF(reader, "it does not start with the four lines of a .3df header");
    int shortest = number_of_3df(words[0]), longest = number_of_3df(words[1]);
    int across = number_of_3df(words[2]), down = number_of_3df(words[3]);
    int unit = across < down ? across : down;
    if (unit > 0 && across % unit == 0 && down % unit == 0)
        across /= unit, down /= unit;
    for (char *letter = name; *letter; letter++)
        *letter |= *letter >= 'A' && *letter <= 'Z' ? 0x20 : 0;

    int format = format_of_3df(name), small_log2 = exact_log2(shortest, 256), large_log2 = exact_log2(longest, 256);
    int across_log2 = exact_log2(across, 8), down_log2 = exact_log2(down, 8);
#define LISTED(text, format) " " #text
    if (format < 0)
        return REFUSE_3DF(reader, "its format '%s' is none of these:" FORMATS_3DF(LISTED), name);
#undef LISTED
    if (small_log2 < 0 || large_log2 < 0)
        return REFUSE_3DF(reader, "its lod range %s %s is not two powers of two up to 256", words[0], words[1]);
    if (across_log2 < 0 || down_log2 < 0 || (across > 1 && down > 1))
        return REFUSE_3DF(reader, "its aspect ratio %s %s is not 1 to 1, 2, 4 or 8, either way round", words[2],
                          words[3]);

    /* The renumbering between the two versions is its own inverse. */
    uint32_t small = glide2_level(api, SMALLEST_LEVEL - small_log2);
    uint32_t large = glide2_level(api, SMALLEST_LEVEL - large_log2);
    uint32_t aspect = glide2_aspect(api, SQUARE_ASPECT - across_log2 + down_log2);
    info->header = (Gu3dfHeader){
        .width = longest / down,
        .height = longest / across,
        .small_lod = small,
        .large_lod = large,
        .aspect_ratio = aspect,
        .format = format,
    };
    info->mem_required = chain_bytes(api, small, large, aspect, format);
    return true;
}

/* Bytes past the end of the file are zeros. */
static inline uint32_t take_3df_number(struct reader_3df *reader, int bytes)
{
    uint32_t number = 0;
    for (; bytes; bytes--) {
        number <<= 8;
        if (reader->size)
            number |= *reader->bytes++, reader->size--;
        else
            reader->missing++;
    }
    return number;
}

static inline void take_3df_ncc_table(struct reader_3df *reader, GuNccTable *table)
{
    for (int n = 0; n < 16; n++)
        table->yRGB[n] = (FxU8)take_3df_number(reader, 2);
    memcpy(table->packed_data, table->yRGB, sizeof table->yRGB);
    for (int n = 0; n < 8; n++) {
        FxI16 *rgb = n < 4 ? table->iRGB[n] : table->qRGB[n - 4];
        for (int channel = 0; channel < 3; channel++)
            rgb[channel] = take_3df_number(reader, 2) & 0x1FF;
        table->packed_data[4 + n] = rgb[0] << 18 | rgb[1] << 9 | rgb[2];
    }
}

/* How much of a GuTexTable a texture of this format uses. */
static inline size_t table_bytes_of_3df(int format)
{
    if (format == GR_TEXFMT_YIQ_422 || format == GR_TEXFMT_AYIQ_8422)
        return sizeof(GuNccTable);
    return format == GR_TEXFMT_P_8 || format == GR_TEXFMT_AP_88 ? sizeof(GuTexPalette) : 0;
}

/* After the header, this fills in `table` and the `mem_required` bytes behind `data`. Like 3dfx's loader, it takes a
 * file that ends early. */
static inline void read_3df_body(struct reader_3df *reader, Gu3dfInfo *info)
{
    size_t table_bytes = table_bytes_of_3df(info->header.format);
    reader->missing = 0;
    if (table_bytes == sizeof(GuNccTable))
        take_3df_ncc_table(reader, &info->table.nccTable);
    else
        for (size_t n = 0; n < table_bytes / 4; n++)
            info->table.palette.data[n] = take_3df_number(reader, 4);

    const uint32_t size = texel_bytes(info->header.format);
    for (uint32_t at = 0; at < info->mem_required; at += size) {
        uint16_t texel = take_3df_number(reader, size);
        memcpy((uint8_t *)info->data + at, &texel, size);
    }
}
