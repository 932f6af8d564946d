#include "parts.h"

#include "exports.h"

/* A stretch of a blob that lies in the ring and can be written in any order. A large blob takes several. */
struct chunk {
    uint8_t *memory;
    int64_t start, end;
};

/* Moves on to the blob's next chunk, which starts as zeros. Returns false once the blob and its padding are done. */
static inline bool next_chunk(struct chunk *chunk, struct blob blob)
{
    int64_t left = padded(blob.bytes) - chunk->end;
    if (left == 0)
        return false;
    uint32_t bytes = left < MAX_RESERVATION ? left : MAX_RESERVATION;
    *chunk = (struct chunk){memset(transport_reserve(bytes), 0, bytes), chunk->end, chunk->end + bytes};
    return true;
}

/* Copies as much of a part as lies in the chunk. `at` is the part's offset in the blob. */
static inline void copy_part(struct chunk chunk, int64_t at, const uint8_t *part, int64_t bytes)
{
    int64_t start = at > chunk.start ? at : chunk.start, end = at + bytes < chunk.end ? at + bytes : chunk.end;
    if (start < end)
        memcpy(chunk.memory + (start - chunk.start), part + (start - at), end - start);
}

/* Of parts that lie `stride` bytes apart, this is the first that can reach into the chunk. */
static inline uint32_t first_part_in(struct chunk chunk, uint32_t stride, int64_t part_bytes)
{
    return chunk.start > part_bytes && stride ? (uint32_t)(chunk.start - part_bytes) / stride : 0;
}

void put_rows(struct blob blob, uint32_t count, int32_t stride, int64_t row_bytes)
{
    uint32_t step = stride < 0 ? 0u - (uint32_t)stride : (uint32_t)stride;
    if (step <= row_bytes) {
        put_blob(blob);
        return;
    }
    for (struct chunk chunk = {0}; next_chunk(&chunk, blob);)
        for (int64_t row = first_part_in(chunk, step, row_bytes); row < count && row * step < chunk.end; row++)
            copy_part(chunk, row * step, blob.data + row * step, row_bytes);
}

void put_table_entries(struct blob blob, uint32_t type, uint32_t first)
{
    int64_t start = type >= GR_TEXTABLE_PALETTE ? 4 * (int64_t)first : 0;
    for (struct chunk chunk = {0}; next_chunk(&chunk, blob);)
        if (start < blob.bytes)
            copy_part(chunk, start, blob.data + start, blob.bytes - start);
}

#if GLIDE_API == 2

void put_indexed(struct blob blob, int32_t count, const int32_t *indices)
{
    for (struct chunk chunk = {0}; next_chunk(&chunk, blob);)
        for (int32_t i = 0; i < count; i++) {
            int64_t at = indices[i] * (int64_t)sizeof(GrVertex);
            if (at >= chunk.start && at + (int64_t)sizeof(GrVertex) <= chunk.end) /* This copy has a constant size. */
                memcpy(chunk.memory + (at - chunk.start), blob.data + at, sizeof(GrVertex));
            else
                copy_part(chunk, at, blob.data + at, sizeof(GrVertex));
        }
}

#else

static inline void copy_vertex(struct chunk chunk, int64_t at, const uint8_t *vertex)
{
    if (!vertex_words.has_gaps)
        copy_part(chunk, at, vertex, vertex_words.bytes);
    else if (at >= chunk.start && at + vertex_words.bytes <= chunk.end)
        copy_vertex_words(chunk.memory + (at - chunk.start), vertex);
    else
        for (uint32_t i = 0; i < vertex_words.count; i++)
            copy_part(chunk, at + vertex_words.offsets[i], vertex + vertex_words.offsets[i], 4);
}

/* The vertices after the last whole triangle or line are not read. */
static uint32_t vertices_read(uint32_t primitive, uint32_t count)
{
    return primitive == GR_TRIANGLES ? count - count % 3 : primitive == GR_LINES ? count - count % 2 : count;
}

void put_vertex(struct blob blob)
{
    uint32_t bytes = padded(blob.bytes); /* Offsets are limited, so one reservation always holds a vertex. */
    uint8_t *to = transport_reserve(bytes);
    if (blob.data && vertex_words.has_gaps)
        copy_vertex_words(memset(to, 0, bytes), blob.data);
    else if (blob.data)
        memcpy(to, blob.data, bytes);
}

void put_vertex_array(struct blob blob, uint32_t primitive, uint32_t count, uint32_t stride)
{
    uint32_t used = vertices_read(primitive, count);
    if (!vertex_words.has_gaps && stride <= vertex_words.bytes && used == count) {
        put_blob(blob);
        return;
    }
    if (stride == 0 && used > 1)
        used = 1;
    for (struct chunk chunk = {0}; next_chunk(&chunk, blob);)
        for (int64_t i = first_part_in(chunk, stride, vertex_words.bytes); i < used && i * stride < chunk.end; i++)
            copy_vertex(chunk, i * stride, blob.data + i * stride);
}

void put_vertex_pointers(struct blob blob, uint32_t primitive, uint32_t count)
{
    const uint8_t *const *vertices = (const uint8_t *const *)blob.data;
    const uint32_t used = vertices_read(primitive, count), each = vertex_words.bytes;
    for (struct chunk chunk = {0}; next_chunk(&chunk, blob);)
        for (int64_t i = first_part_in(chunk, each, each); i < used && i * each < chunk.end; i++)
            copy_vertex(chunk, i * each, vertices[i]);
}

#endif
