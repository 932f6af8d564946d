#include <stdlib.h>

#include "exports.h"
#include "os/os.h"
#include "utilities/texture_file.h"

static FxBool read_file(const char *path, Gu3dfInfo *info, bool header_only)
{
    size_t capacity = header_only ? MAX_3DF_HEADER_BYTES : MAX_3DF_BYTES;
    uint8_t *content = path && info ? malloc(capacity) : NULL;
    if (!content)
        return FXFALSE;
    struct reader_3df reader = {.bytes = content, .size = os_read_file(path, content, capacity)};
    bool is_read = read_3df_header(&reader, GLIDE_API, info);
    is_read = is_read && (header_only || info->data || !info->mem_required);
    if (is_read && !header_only)
        read_3df_body(&reader, info);
    if (reader.missing) { /* The error callback is not told, since a program may stop at any error. */
        snprintf(reader.reason, sizeof reader.reason, "glide: %.180s ends %u bytes early. The rest is zeros.\n", path,
                 (unsigned)reader.missing);
        os_print_error(reader.reason);
    }
    free(content);
    return is_read;
}

FxBool FX_CALL gu3dfGetInfo(const char *path, Gu3dfInfo *info)
{
    return read_file(path, info, true);
}

FxBool FX_CALL gu3dfLoad(const char *path, Gu3dfInfo *info)
{
    return read_file(path, info, false);
}
