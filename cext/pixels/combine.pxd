# cython: infer_types=True
# The combiners of the FBI and the TMUs (chip reference, 6.5), as the program that chip/combiners.pxd reduced them to.

from pixels.batch cimport Batch, channel_of
from pixels.pipeline cimport CHOOSE, COMBINE, EXCLUSIVE_OR, FILL, MODULATE, Step
from vector.lanes cimport U16, i16, maximum, minimum, scaled, select, signed16, u16, unsigned16


cdef inline U16 saturated(U16 value) noexcept nogil:
    """A signed value limited to 0..255."""
    return unsigned16(minimum(maximum(signed16(value), i16(0)), i16(255)))


cdef inline U16 modulated(U16 value, U16 factor_less_one) noexcept nogil:
    return (value + value * factor_less_one) >> 8


cdef inline U16 evaluate(Batch* batch, const Step* step, int operation, int channel, Py_ssize_t i) noexcept nogil:
    if operation == FILL:
        return u16(step.constant[channel])
    other = channel_of(batch, step.other, channel)[i]
    factor = channel_of(batch, step.factor, channel)[i]
    if operation == MODULATE:
        return modulated(other, factor ^ step.flip)
    if operation == EXCLUSIVE_OR:
        return other ^ factor
    local = channel_of(batch, step.local, channel)[i]
    if operation == COMBINE:
        addend = channel_of(batch, step.addend, channel)[i]
        return saturated(scaled(other - local, (factor ^ step.flip) + 1) + addend) ^ step.invert
    if operation == CHOOSE:
        return select(factor > 127, other, local)
    return other >> 8


cdef inline void apply(Batch* batch, Step step, int operation) noexcept nogil:
    """Called with a constant operation, so that each gets a loop of its own."""
    output = &batch.planes[step.output]
    if step.channels == 1:
        for i in range(batch.count):
            output[0][i] = evaluate(batch, &step, operation, 0, i)
    else:
        for i in range(batch.count):
            for channel in range(3):
                output[channel][i] = evaluate(batch, &step, operation, channel, i)


cdef inline void run_combiners(Batch* batch) noexcept nogil:
    cdef const Step* step
    for n in range(batch.pipeline.step_count):
        step = &batch.pipeline.steps[n]
        if step.operation == MODULATE:
            apply(batch, step[0], MODULATE)
        elif step.operation == COMBINE:
            apply(batch, step[0], COMBINE)
        elif step.operation == FILL:
            apply(batch, step[0], FILL)
        else:
            apply(batch, step[0], step.operation)
