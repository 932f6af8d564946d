"""Walks a command stream (docs/formats/stream.md). Nothing in it is trusted."""

from .arguments import Blob, Payload, RecordSpan
from .c import (
    NULL,
    address,
    array_ptr,
    bint,
    cast,
    dispatch,
    gr,
    i64,
    inline,
    libc,
    native,
    pointer,
    text,
    u8,
    u32,
    void,
)
from .geometry import Vertex
from .state import Glide
from .status import note_refusal, reject
from .triangles import draw_triangle

TRIANGLE_BYTES = 3 * gr.VERTEX_BYTES


@native
@inline
def next_blob(payload: pointer[Payload], size: u32, name: text) -> Blob:
    """The blob may not be read until `check_payload_size` has passed."""
    if size == gr.NULL_SIZE:
        return Blob(NULL, 0, name)
    blob = Blob(payload.data + min(payload.used, payload.size), size, name)
    payload.used += cast(i64, size) + 3 & ~3
    return blob


@native
@inline
def check_payload_size(glide: pointer[Glide], payload: pointer[Payload]) -> bint:
    return payload.used == payload.size or reject(glide, "the record's size does not fit its arguments")


@native
def is_zero(data: array_ptr[u8], start: u32, end: u32) -> bint:
    for i in range(start, end):  # noqa: SIM110
        if data[i]:
            return False
    return True


@native
def is_same_output(glide: pointer[Glide], logged: Blob) -> bint:
    """Output memory starts as zeros, so the shorter side counts as padded with zeros."""
    common = min(logged.size, glide.reply.size)
    return (
        libc.memcmp(logged.data, glide.reply.out, common) == 0
        and is_zero(logged.data, common, logged.size)
        and is_zero(glide.reply.out, common, glide.reply.size)
    )


@native
def check_reply(glide: pointer[Glide], words: array_ptr[u32], size: u32) -> void:
    payload = Payload(cast(array_ptr[u8], words), size, 12)
    logged = next_blob(address(payload), words[2] if size >= 12 else 0, NULL)
    if not check_payload_size(glide, address(payload)):
        return
    if glide.reply.index != glide.index - 1:
        reject(glide, "a result is logged for a call that gives nothing back")
    elif (words[0] and words[1] != glide.reply.result) or (logged.data != NULL and not is_same_output(glide, logged)):
        glide.status.events |= gr.EVENT_MISMATCH


@native
def snapshot(glide: pointer[Glide], chip: Blob, driver: Blob) -> void:
    """The driver only stops here. glide/driver/snapshot.py restores the state."""
    glide.status.events |= gr.EVENT_RESTORE


@native
def run_triangles(glide: pointer[Glide], data: array_ptr[u8], most: i64) -> i64:
    """Run Glide 2 triangles for as long as they come. They need no checks, and cause no events."""
    index = cast(u32, glide.index)
    count: i64 = 0
    while (
        count < most
        and cast(array_ptr[u32], data)[0] == gr.grDrawTriangle
        and cast(array_ptr[u32], data)[1] == TRIANGLE_BYTES
    ):
        corners = cast(array_ptr[Vertex], data + gr.HEADER_BYTES)
        glide.port.tag = index + count
        draw_triangle(glide, address(corners[0]), address(corners[1]), address(corners[2]))
        data += gr.HEADER_BYTES + TRIANGLE_BYTES
        count += 1
    return count


@native
def run_records(
    glide: pointer[Glide], data: array_ptr[u8], size: i64, start: i64, limit: i64, stop_at: u32
) -> RecordSpan:
    """Give the span of the last record that was run. The status has events only if they stopped the run."""
    end = start
    last_index = glide.index + limit
    stop_at |= gr.EVENT_BAD_RECORD | gr.EVENT_RESTORE
    while size - end >= gr.HEADER_BYTES and glide.index < last_index:
        header = cast(array_ptr[u32], data + end)
        opcode, payload_bytes = header[0], header[1]
        glide.status.events = 0
        if payload_bytes & 3 or payload_bytes > gr.MAX_PAYLOAD_BYTES:
            reject(glide, "the record's size is impossible")
            return RecordSpan(end, end)
        if size - end - gr.HEADER_BYTES < payload_bytes:
            break
        start = end
        end += gr.HEADER_BYTES + payload_bytes
        if opcode == gr.EXPECT:
            check_reply(glide, header + 2, payload_bytes)
        else:
            glide.port.tag = cast(u32, glide.index)
            glide.opcode = opcode
            dispatch(glide, opcode, header + 2, payload_bytes)
            if glide.status.events & gr.EVENT_IGNORED:
                note_refusal(glide, header + 2, payload_bytes)
            glide.index += 1
        if glide.status.events & stop_at:
            return RecordSpan(start, end)
        if opcode == gr.grDrawTriangle and glide.api == 2 and glide.screen.is_open:
            whole = (size - end) // (gr.HEADER_BYTES + TRIANGLE_BYTES)
            count = run_triangles(glide, data + end, min(whole, last_index - glide.index))
            glide.index += count
            end += count * (gr.HEADER_BYTES + TRIANGLE_BYTES)
    glide.status.events = 0
    return RecordSpan(start, end)
