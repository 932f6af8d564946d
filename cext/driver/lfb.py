"""The linear frame buffer (section 10; cards.md, section 6)."""

from .arguments import Blob
from .c import (
    NULL,
    address,
    array_ptr,
    bint,
    cards,
    cast,
    fields,
    gr,
    i32,
    i64,
    lengths,
    libc,
    native,
    pointer,
    sst,
    text,
    u8,
    u32,
    void,
)
from .card import has_rule
from .deferred import apply_state
from .shadow_registers import field_bits, has_bits, restore, send, set_bits, shadow_of
from .state import Glide, Lock
from .status import check_blob_size, ignore, ignore_for, output_word


@native
def grLfbConstantAlpha(glide: pointer[Glide], alpha: u32) -> void:
    glide.state.lfb_alpha = alpha


@native
def grLfbConstantDepth(glide: pointer[Glide], depth: u32) -> void:
    glide.state.lfb_depth = depth


@native
def check_lock(glide: pointer[Glide], kind: u32, buffer: u32) -> bint:
    """Glide 3 applies state even for a lock that fails. A strict driver does not, so that a refusal changes nothing."""
    if not glide.strict:
        apply_state(glide)
    if kind > gr.LOCK_WRITE_ONLY:
        return ignore(glide, "type", "is neither a read lock nor a write lock")
    if buffer > gr.BUFFER_AUXBUFFER:
        return ignore(glide, "buffer", "is not the front, back or aux buffer")
    if glide.screen.locks[kind].held:
        return ignore(glide, NULL, "a write lock is already held" if kind else "a read lock is already held")
    return True


@native
def lock_for_reading(glide: pointer[Glide], buffer: u32, origin: u32) -> bint:
    if not check_lock(glide, gr.LOCK_READ_ONLY, buffer):
        return False
    apply_state(glide)
    glide.screen.locks[gr.LOCK_READ_ONLY] = Lock(True, buffer, 0, origin, False)
    flipped: bint = origin != 0 and not has_rule(glide, cards.DRIVER_RULE_DIRECT_LOCKS)
    bits = field_bits(sst.LFB_MODE_READ_BUFFER, buffer) | field_bits(sst.LFB_MODE_FLIP_Y, flipped)
    set_bits(glide, sst.LFB_MODE, sst.LFB_MODE_READ_BUFFER | sst.LFB_MODE_FLIP_Y, bits)
    return True


@native
def writes_directly(glide: pointer[Glide]) -> bint:
    """Returns whether the write lock points straight at memory, so that no register affects its pixels."""
    lock = address(glide.screen.locks[gr.LOCK_WRITE_ONLY])
    is_plain: bint = lock.write_mode == gr.LFB_WRITE_MODE_565 and not lock.pipeline
    return is_plain and lock.origin != gr.ORIGIN_LOWER_LEFT and has_rule(glide, cards.DRIVER_RULE_DIRECT_LOCKS)


@native
def lfb_field(glide: pointer[Glide], mask: u32) -> u32:
    return fields.field(shadow_of(glide, sst.LFB_MODE), mask)


@native
def store_mode(glide: pointer[Glide]) -> u32:
    """Returns the write mode that is in force. It outlasts the lock that set it."""
    return gr.LFB_WRITE_MODE_565 if writes_directly(glide) else lfb_field(glide, sst.LFB_MODE_FORMAT)


@native
def lfb_step(mode: u32) -> u32:
    """Returns the bytes from one pixel to the next, also for a reserved mode."""
    return 4 if lengths.lfb_pixel_bytes(mode) == 4 else 2


@native
def store_buffer(glide: pointer[Glide]) -> u32:
    """Returns the buffer that a store changes if it goes past the pixel pipeline."""
    if store_mode(glide) == gr.LFB_WRITE_MODE_ZA16:
        return gr.BUFFER_AUXBUFFER
    return lfb_field(glide, sst.LFB_MODE_WRITE_BUFFER)


@native
def stores_plain_pixels(glide: pointer[Glide]) -> bint:
    """Returns whether storing a buffer's own pixel would leave it as it is, but for dither."""
    if writes_directly(glide):
        return True
    if has_bits(
        glide, sst.LFB_MODE, sst.LFB_MODE_PIPELINE | sst.LFB_MODE_WRITE_SWAP_HALVES | sst.LFB_MODE_WRITE_REVERSE_BYTES
    ):
        return False
    is_red_on_top: bint = lfb_field(glide, sst.LFB_MODE_CHANNEL_ORDER) in (gr.COLOR_FORMAT_ARGB, gr.COLOR_FORMAT_RGBA)
    mode = store_mode(glide)
    return mode == gr.LFB_WRITE_MODE_ZA16 or (mode == gr.LFB_WRITE_MODE_565 and is_red_on_top)


@native
def names_aux_buffer(glide: pointer[Glide]) -> bint:
    """Glide 2.1 can name the aux buffer for depth stores. The chip would drop them, so the driver names another."""
    is_depth: bint = store_mode(glide) == gr.LFB_WRITE_MODE_ZA16
    return is_depth and lfb_field(glide, sst.LFB_MODE_WRITE_BUFFER) == gr.BUFFER_AUXBUFFER


@native
def begin_stores(glide: pointer[Glide]) -> void:
    """The chip has no direct path to memory, so the driver turns off everything that would change a direct store."""
    if writes_directly(glide):
        send(glide, sst.FBZ_MODE, shadow_of(glide, sst.FBZ_MODE) & ~sst.FBZ_MODE_DITHER)
        send(glide, sst.LFB_MODE, shadow_of(glide, sst.LFB_MODE) & sst.LFB_MODE_WRITE_BUFFER)
    elif names_aux_buffer(glide):
        send(glide, sst.LFB_MODE, shadow_of(glide, sst.LFB_MODE) & ~sst.LFB_MODE_WRITE_BUFFER)


@native
def end_stores(glide: pointer[Glide]) -> void:
    if writes_directly(glide):
        restore(glide, sst.FBZ_MODE)
    if writes_directly(glide) or names_aux_buffer(glide):
        restore(glide, sst.LFB_MODE)


@native
def send_overrides(glide: pointer[Glide], pipeline: bint, flipped: bint) -> void:
    """Sends the two registers that stores need in another form than triangles do."""
    send(glide, sst.ZA_COLOR, field_bits(sst.ZA_COLOR_ALPHA, glide.state.lfb_alpha) | glide.state.lfb_depth)
    unbiased = shadow_of(glide, sst.FBZ_MODE) & ~sst.FBZ_MODE_DEPTH_BIAS
    send(glide, sst.FBZ_MODE, fields.with_field(unbiased, sst.FBZ_MODE_FLIP_Y, flipped) if pipeline else unbiased)


@native
def end_overrides(glide: pointer[Glide]) -> void:
    restore(glide, sst.ZA_COLOR)
    restore(glide, sst.FBZ_MODE)


@native
def lock_for_writing(
    glide: pointer[Glide], buffer: u32, mode: u32, origin: u32, pipeline: bint, argument: text
) -> bint:
    if not check_lock(glide, gr.LOCK_WRITE_ONLY, buffer):
        return False
    to_aux: bint = buffer == gr.BUFFER_AUXBUFFER
    if mode == gr.LFB_WRITE_MODE_ANY:
        mode = gr.LFB_WRITE_MODE_ZA16 if to_aux else gr.LFB_WRITE_MODE_565
    if not lengths.lfb_pixel_bytes(mode):
        return ignore(glide, argument, "is reserved")
    if to_aux != (mode == gr.LFB_WRITE_MODE_ZA16):
        return ignore(glide, argument, "must be ZA16 for the aux buffer, and for no other")
    apply_state(glide)
    glide.screen.locks[gr.LOCK_WRITE_ONLY] = Lock(True, buffer, mode, origin, pipeline)
    mask = sst.LFB_MODE_FORMAT | sst.LFB_MODE_WRITE_BUFFER | sst.LFB_MODE_PIPELINE | sst.LFB_MODE_FLIP_Y
    bits = field_bits(sst.LFB_MODE_FORMAT, mode) | field_bits(sst.LFB_MODE_WRITE_BUFFER, buffer == gr.BUFFER_BACKBUFFER)
    flipped: bint = origin != 0 and not writes_directly(glide)
    bits |= field_bits(sst.LFB_MODE_PIPELINE, pipeline) | field_bits(sst.LFB_MODE_FLIP_Y, flipped)
    set_bits(glide, sst.LFB_MODE, mask, bits)
    send_overrides(glide, pipeline, origin != 0)
    return True


@native
def write_pixel_bytes(glide: pointer[Glide]) -> u32:
    return lfb_step(glide.screen.locks[gr.LOCK_WRITE_ONLY].write_mode)


@native
def grLfbLock(glide: pointer[Glide], kind: u32, buffer: u32, mode: u32, origin: u32, pipeline: bint) -> bint:
    kind &= ~gr.LOCK_NOIDLE
    if kind > gr.LOCK_WRITE_ONLY:
        return check_lock(glide, kind, buffer)
    if kind == gr.LOCK_READ_ONLY:
        if not lock_for_reading(glide, buffer, origin):
            return False
    elif not lock_for_writing(glide, buffer, mode, origin, pipeline, "write_mode"):
        return False
    output_word(glide, glide.card.driver.lfb_side * (write_pixel_bytes(glide) if kind == gr.LOCK_WRITE_ONLY else 2))
    output_word(glide, glide.screen.locks[kind].write_mode)
    output_word(glide, origin)
    return True


@native
def grLfbUnlock(glide: pointer[Glide], kind: u32, buffer: u32) -> bint:
    kind &= ~gr.LOCK_NOIDLE
    if kind > gr.LOCK_WRITE_ONLY or not glide.screen.locks[kind].held or glide.screen.locks[kind].buffer != buffer:
        return ignore(glide, "buffer", "has no such lock")
    glide.screen.locks[kind].held = False
    end_overrides(glide)
    return True


@native
def pixel_address(glide: pointer[Glide], x: u32, y: u32, pixel_bytes: u32) -> u32:
    side = glide.card.driver.lfb_side
    return (sst.WIDE_LFB_SPACE if side > 1024 else sst.LFB_SPACE) + (y * side + x) * pixel_bytes


@native
def check_run(glide: pointer[Glide], x: i64, y: i64, count: i64) -> bint:
    side: i64 = glide.card.driver.lfb_side
    if y * side + x + count > side * side:
        return ignore_for(glide, gr.CAUSE_CARD, NULL, "the pixels lie past the last row of the linear frame buffer")
    return True


@native
def check_region(glide: pointer[Glide], x: i64, y: i64, width: i64, height: i64) -> bint:
    if x + width > glide.card.driver.lfb_side:
        return ignore_for(
            glide, gr.CAUSE_CARD, "width", "takes the region past the last column of the linear frame buffer"
        )
    if y + height > glide.card.driver.lfb_side:
        return ignore_for(
            glide, gr.CAUSE_CARD, "height", "takes the region past the last row of the linear frame buffer"
        )
    return True


@native
def output_pixels(glide: pointer[Glide], x: u32, y: u32, count: u32) -> void:
    """The chip is read in pairs of pixels. The reply has room for an extra pixel at each end."""
    if count == 0:
        return
    target = glide.reply.out + glide.reply.size
    odd = x & 1
    glide.port.read_words(glide.port, pixel_address(glide, x - odd, y, 2), target, odd + count + 1 >> 1)
    if odd:
        libc.memmove(target, target + 2, 2 * count)
    glide.reply.size += 2 * count


@native
def lfbRead(glide: pointer[Glide], x: u32, y: u32, count: u32) -> void:
    if not (glide.screen.locks[gr.LOCK_READ_ONLY].held or glide.screen.is_glide_2_1):
        ignore(glide, NULL, "no read lock is held")
    elif check_run(glide, x, y, count):
        output_pixels(glide, x, y, count)


@native
def store_run(glide: pointer[Glide], x: u32, y: u32, pixels: Blob, pixel_bytes: u32) -> void:
    count = pixels.size // pixel_bytes
    if check_blob_size(glide, pixels, pixels.size + pixel_bytes - 1 & ~(pixel_bytes - 1)) and check_run(
        glide, x, y, count
    ):
        write = glide.port.write_words if pixel_bytes == 4 else glide.port.write_halves
        begin_stores(glide)
        write(glide.port, pixel_address(glide, x, y, pixel_bytes), pixels.data, count)
        end_stores(glide)


@native
def lfbWrite(glide: pointer[Glide], x: u32, y: u32, pixels: Blob) -> void:
    if glide.screen.locks[gr.LOCK_WRITE_ONLY].held:
        store_run(glide, x, y, pixels, write_pixel_bytes(glide))
    elif glide.screen.is_glide_2_1:
        lfbStore(glide, x, y, pixels)
    else:
        ignore(glide, NULL, "no write lock is held")


@native
def lfbStore(glide: pointer[Glide], x: u32, y: u32, pixels: Blob) -> void:
    store_run(glide, x, y, pixels, lfb_step(store_mode(glide)))


@native
def grLfbReadRegion(glide: pointer[Glide], buffer: u32, x: u32, y: u32, width: u32, height: u32, stride: u32) -> bint:
    if not check_region(glide, x, y, width, height):
        return False
    if not lock_for_reading(glide, buffer, gr.ORIGIN_UPPER_LEFT):
        return False
    for row in range(height):
        output_pixels(glide, x, y + row, width)
    return grLfbUnlock(glide, gr.LOCK_READ_ONLY, buffer)


@native
def write_region_row(glide: pointer[Glide], x: u32, y: u32, pixels: array_ptr[u8], count: u32) -> void:
    """Each pair of 2-byte pixels is written as one word, which matters when a swizzle is on."""
    if write_pixel_bytes(glide) == 4:
        glide.port.write_words(glide.port, pixel_address(glide, x, y, 4), pixels, count)
        return
    lead = x & 1
    if lead:
        glide.port.write_halves(glide.port, pixel_address(glide, x, y, 2), pixels, 1)
    glide.port.write_words(glide.port, pixel_address(glide, x + lead, y, 2), pixels + 2 * lead, count - lead >> 1)
    if count - lead & 1:
        glide.port.write_halves(glide.port, pixel_address(glide, x + count - 1, y, 2), pixels + 2 * (count - 1), 1)


@native
def grLfbWriteRegion3(
    glide: pointer[Glide],
    buffer: u32,
    x: u32,
    y: u32,
    mode: u32,
    width: u32,
    height: u32,
    pipeline: bint,
    stride: i32,
    pixels: Blob,
) -> bint:
    if not check_region(glide, x, y, width, height):
        return False
    if not check_blob_size(glide, pixels, lengths.region_bytes(mode, width, height, stride)):
        return False
    run_length: bint = mode == gr.LFB_SOURCE_FORMAT_RLE16
    if run_length and glide.strict:
        return ignore(glide, "format", "is one that this card cannot store")
    if not lock_for_writing(glide, buffer, gr.LFB_WRITE_MODE_565 if run_length else mode, 0, pipeline, "format"):
        return False
    if width and not run_length:
        first_row: i64 = -lengths.region_start(height, stride)
        begin_stores(glide)
        for row in range(height):
            write_region_row(glide, x, y + row, pixels.data + (first_row + cast(i64, row) * stride), width)
        end_stores(glide)
    return grLfbUnlock(glide, gr.LOCK_WRITE_ONLY, buffer) and not run_length


@native
def grLfbWriteRegion(
    glide: pointer[Glide], buffer: u32, x: u32, y: u32, mode: u32, width: u32, height: u32, stride: i32, pixels: Blob
) -> bint:
    return grLfbWriteRegion3(glide, buffer, x, y, mode, width, height, False, stride, pixels)
