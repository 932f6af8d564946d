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
    if (!header_only)
        is_read = is_read && info->data && read_3df_body(&reader, info);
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
