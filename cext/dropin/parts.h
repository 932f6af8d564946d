/* Copying a blob of which the call reads only some parts. The table's `parts` field chooses the function.
 *
 * The host's memory between the parts is never read, because it may be private or unmapped. The record gets zeros. */
#pragma once

#include "record.h"

void put_rows(struct blob blob, uint32_t count, int32_t stride, int64_t row_bytes);
void put_table_entries(struct blob blob, uint32_t type, uint32_t first);

#if GLIDE_API == 2
void put_indexed(struct blob blob, int32_t count, const int32_t *indices);
#else
/* The words of a vertex that the present layout names. glide3/vertex_layout.c keeps this up to date. */
extern struct vertex_words {
    uint32_t bytes; /* The last word ends here. */
    bool has_gaps;
    uint32_t count, offsets[MAX_VERTEX_WORDS];
} vertex_words;

/* lengths.h leaves this function to us, since it depends on earlier calls. */
#define vertex_bytes() vertex_words.bytes

static inline void copy_vertex_words(uint8_t *to, const uint8_t *from)
{
    for (uint32_t i = 0, count = vertex_words.count; i < count; i++) {
        uint32_t offset = vertex_words.offsets[i];
        memcpy(to + offset, from + offset, 4);
    }
}

void put_vertex(struct blob blob);
void put_vertex_array(struct blob blob, uint32_t primitive, uint32_t count, uint32_t stride);
void put_vertex_pointers(struct blob blob, uint32_t primitive, uint32_t count);
#endif
