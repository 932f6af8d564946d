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
/* A copy of 4, 8 or 16 bytes. Copies of a fixed size need no call, and they may overlap. */
struct move {
    uint32_t offset, bytes;
};

/* The bytes of a vertex that the present layout names. glide3/vertex_layout.c keeps this up to date. */
extern struct vertex_parts {
    uint32_t bytes; /* The last part ends here. */
    bool has_gaps;
    uint32_t move_count;
    struct move moves[MAX_VERTEX_WORDS];
} vertex_parts;

/* lengths.h leaves this function to us, since it depends on earlier calls. */
#define vertex_bytes() vertex_parts.bytes

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* The host's vertices. They lie `step` bytes apart in the blob, and in the host too unless it gave pointers. */
struct vertices {
    const uint8_t *data;
    bool are_pointers;
    size_t step;
};

ALWAYS_INLINE const uint8_t *vertex_at(struct vertices vertices, size_t i)
{
    return vertices.are_pointers ? ((const uint8_t *const *)vertices.data)[i] : vertices.data + i * vertices.step;
}

ALWAYS_INLINE void repeat_move(uint8_t *to, struct vertices from, size_t first, size_t count, struct move move)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * from.step + move.offset, vertex_at(from, first + i) + move.offset, move.bytes);
}

ALWAYS_INLINE void copy_vertices(uint8_t *to, struct vertices from, size_t first, size_t count)
{
    for (const struct move *move = vertex_parts.moves, *end = move + vertex_parts.move_count; move < end; move++)
        if (move->bytes == 16)
            repeat_move(to, from, first, count, (struct move){move->offset, 16});
        else if (move->bytes == 8)
            repeat_move(to, from, first, count, (struct move){move->offset, 8});
        else
            repeat_move(to, from, first, count, (struct move){move->offset, 4});
}

ALWAYS_INLINE void put_vertex(struct blob blob)
{
    if (!blob.data)
        return;
    uint32_t bytes = padded(blob.bytes); /* Offsets are limited, so one reservation always holds a vertex. */
    uint8_t *to = transport_reserve(bytes);
    if (vertex_parts.has_gaps || bytes != blob.bytes)
        memset(to, 0, bytes);
    copy_vertices(to, (struct vertices){blob.data}, 0, 1);
}

void put_vertex_array(struct blob blob, uint32_t primitive, uint32_t count, uint32_t stride);
void put_vertex_pointers(struct blob blob, uint32_t primitive, uint32_t count);
#endif
