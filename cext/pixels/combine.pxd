# cython: infer_types=True
# The combiners of the FBI and the TMUs (chip reference, 6.5), as the program that chip/combiners.pxd reduced them to.

from pixels.batch cimport Batch, blocks_in, channel_of
from pixels.pipeline cimport COMBINE, EXCLUSIVE_OR, FILL, MODULATE, CombinerStep
from vector.lanes cimport (
    high_bytes, saturated, scaled, select, splat_u8, u16x16, u8x16, void_inline, void_noinline, wide_product, widened
)


cdef inline u8x16 modulated(u8x16 value, u8x16 factor_less_one) noexcept nogil:
    return high_bytes(wide_product(value, factor_less_one) + widened(value))


cdef inline u8x16 combined(u8x16 other, u8x16 local, u16x16 factor, u8x16 addend) noexcept nogil:
    return saturated(scaled(widened(other) - widened(local), factor) + widened(addend))


cdef inline u8x16 evaluate(
    Batch* batch, const CombinerStep* step, int operation, int channel, Py_ssize_t block
) noexcept nogil:
    if operation == FILL:
        return splat_u8(step.constant[channel])
    other: u8x16 = channel_of(batch, step.other, channel)[block]
    factor: u8x16 = channel_of(batch, step.factor, channel)[block]
    if operation == MODULATE:
        return modulated(other, factor ^ step.flip)
    if operation == EXCLUSIVE_OR:
        return other ^ factor
    local: u8x16 = channel_of(batch, step.local, channel)[block]
    if operation == COMBINE:
        addend: u8x16 = channel_of(batch, step.addend, channel)[block]
        return combined(other, local, widened(factor ^ step.flip) + 1, addend) ^ step.invert
    return select(factor > 127, other, local)


cdef inline void_inline apply(Batch* batch, CombinerStep step, int operation, int flip) noexcept nogil:
    step.flip = flip
    output = &batch.planes[step.output]
    if step.channels == 1:
        for block in range(blocks_in(batch)):
            output[0][block] = evaluate(batch, &step, operation, 0, block)
    else:
        for block in range(blocks_in(batch)):
            for channel in range(3):
                output[channel][block] = evaluate(batch, &step, operation, channel, block)


cdef inline void_noinline run_combiners(Batch* batch) noexcept nogil:
    cdef const CombinerStep* step
    for n in range(batch.pipeline.step_count):
        step = &batch.pipeline.steps[n]
        if step.operation == MODULATE and not step.flip:
            apply(batch, step[0], MODULATE, 0)
        elif step.operation == MODULATE:
            apply(batch, step[0], MODULATE, 255)
        elif step.operation == COMBINE:
            apply(batch, step[0], COMBINE, step.flip)
        elif step.operation == FILL:
            apply(batch, step[0], FILL, 0)
        else:
            apply(batch, step[0], step.operation, step.flip)
