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

/* `at` is the part's offset in the blob. */
static inline bool is_inside(struct chunk chunk, int64_t at, int64_t bytes)
{
    return at >= chunk.start && at + bytes <= chunk.end;
}

/* Copies as much of a part as lies in the chunk. */
static inline void copy_part(struct chunk chunk, int64_t at, const uint8_t *part, int64_t bytes)
{
    int64_t start = at > chunk.start ? at : chunk.start, end = at + bytes < chunk.end ? at + bytes : chunk.end;
    if (start < end)
        memcpy(chunk.memory + (start - chunk.start), part + (start - at), end - start);
}

static void put_zeros(int64_t bytes)
{
    for (uint32_t step; bytes > 0; bytes -= step) {
        step = bytes < MAX_RESERVATION ? bytes : MAX_RESERVATION;
        memset(transport_reserve(step), 0, step);
    }
}

void put_rows(struct blob blob, uint32_t count, int32_t stride, int64_t row_bytes)
{
    int64_t step = stride < 0 ? -(int64_t)stride : stride;
    if (step <= row_bytes || !blob.bytes) {
        put_blob(blob);
        return;
    }
    for (uint32_t row = 0; row < count; row++) {
        transport_put(blob.data + row * step, row_bytes);
        put_zeros(row + 1 < count ? step - row_bytes : padded(blob.bytes) - blob.bytes);
    }
}

void put_table_entries(struct blob blob, uint32_t type, uint32_t first)
{
    int64_t start = type >= GR_TEXTABLE_PALETTE ? 4 * (int64_t)first : 0;
    put_zeros(start < blob.bytes ? start : blob.bytes);
    if (start < blob.bytes)
        transport_put(blob.data + start, blob.bytes - start);
}

#if GLIDE_API == 2

void put_indexed(struct blob blob, int32_t count, const int32_t *indices)
{
    int32_t in_order = 0;
    while (blob.bytes && in_order < count && indices[in_order] == in_order)
        in_order++;
    if (in_order == count) {
        put_blob(blob);
        return;
    }
    for (struct chunk chunk = {0}; next_chunk(&chunk, blob);)
        for (int32_t i = 0; i < count; i++) {
            int64_t at = indices[i] * (int64_t)sizeof(GrVertex);
            if (is_inside(chunk, at, sizeof(GrVertex))) /* A copy of a constant size is faster. */
                memcpy(chunk.memory + (at - chunk.start), blob.data + at, sizeof(GrVertex));
            else
                copy_part(chunk, at, blob.data + at, sizeof(GrVertex));
        }
}

#else

ALWAYS_INLINE void put_vertices(struct blob blob, struct vertices from, uint32_t count)
{
    const uint32_t bytes = vertex_parts.bytes, step = from.step;
    for (struct chunk chunk = {0}; next_chunk(&chunk, blob);) {
        uint32_t i = chunk.start > bytes ? (uint32_t)(chunk.start - bytes) / step : 0;
        for (int64_t at; i < count && (at = (int64_t)i * step) < chunk.end;)
            if (is_inside(chunk, at, bytes)) {
                uint32_t inside = (uint32_t)(chunk.end - bytes - at) / step + 1;
                inside = inside < count - i ? inside : count - i;
                copy_vertices(chunk.memory + (at - chunk.start), from, i, inside);
                i += inside;
            } else {
                for (uint32_t n = 0; n < vertex_parts.move_count; n++) {
                    struct move move = vertex_parts.moves[n];
                    copy_part(chunk, at + move.offset, vertex_at(from, i) + move.offset, move.bytes);
                }
                i++;
            }
    }
}

/* The vertices after the last whole triangle or line are not read. */
static uint32_t vertices_read(uint32_t primitive, uint32_t count)
{
    return primitive == GR_TRIANGLES ? count - count % 3 : primitive == GR_LINES ? count - count % 2 : count;
}

void put_vertex_array(struct blob blob, uint32_t primitive, uint32_t count, uint32_t stride)
{
    uint32_t used = vertices_read(primitive, count);
    if (!vertex_parts.has_gaps && stride <= vertex_parts.bytes && used == count)
        put_blob(blob);
    else if (stride == 0) /* The blob is one vertex. */
        put_vertices(blob, (struct vertices){blob.data, .step = 1}, used > 0);
    else
        put_vertices(blob, (struct vertices){blob.data, .step = stride}, used);
}

void put_vertex_pointers(struct blob blob, uint32_t primitive, uint32_t count)
{
    put_vertices(blob, (struct vertices){blob.data, true, vertex_parts.bytes}, vertices_read(primitive, count));
}

#endif
