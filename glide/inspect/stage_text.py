"""One stage of a pixel's history as text."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from glide.inspect import stages
from glide.inspect.registers import enum_name
from glide.inspect.stages import Color, Stage, StageValues
from hw import registers as reg
from hw.frame import widen

_LABEL_WIDTH = 14
_OPERATORS = {1: "<", 2: "==", 3: "<=", 4: ">", 5: "!=", 6: ">="}


def labelled(label: str, text: str) -> str:
    """An indented line with `label` in a column of its own. Further lines of `text` are indented more."""
    return f"  {label:{_LABEL_WIDTH}}" + text.replace("\n", "\n    " + " " * _LABEL_WIDTH)


def describe_stage(stage: Stage) -> str:
    return labelled(stage.name, describe_values(stage.values))


def describe_values(values: StageValues) -> str:
    text = _describe(values)
    if isinstance(values, stages.PixelTest):
        return f"passed, {text}" if values.passed else f"REJECTED, needs {text}"
    return text


def describe_rgb565(word: int) -> str:
    return f"{word:#06x} {_rgb(widen(np.array(word, np.uint16)).tolist())}"


def _describe(values: StageValues) -> str:
    match values:
        case stages.Clip():
            return f"{values.left} <= x < {values.right} and {values.low} <= y < {values.high}"
        case stages.Existence():
            return "a place in frame-buffer memory"
        case stages.Stipple():
            return f"bit {values.bit} of {values.pattern:#010x} set"
        case stages.Inputs():
            return f"{_rgba(values.color)}, z16 {values.z16:#06x}, wf {values.wf:#06x}"
        case stages.DepthTest():
            old = f"{values.old:#06x}" if values.old >= 0 else "no buffer"
            return f"{values.new:#06x} {_operator(values.function)} {old}"
        case stages.TmuInputs():
            return f"S {values.s / 2**32:.7g}, T {values.t / 2**32:.7g}, W {values.w / 2**32:.7g}"
        case stages.TmuLevel():
            return _level(values)
        case stages.TmuFilter():
            return "\n".join(_filter_lines(values))
        case stages.Combine():
            return f"other {_rgba(values.other)}, local {_rgba(values.local)} -> {_rgba(values.color)}"
        case stages.ChromaKey():
            return f"{_rgb(values.other)} != {_rgb(values.key)}"
        case stages.ChromaRange():
            return f"{_rgb(values.other)} not matching the range {_rgb(values.low)} to {_rgb(values.high)}"
        case stages.AlphaMask():
            return f"alpha {values.alpha} % 2 == 1"
        case stages.AlphaTest():
            return f"{values.new} {_operator(values.function)} {values.old}"
        case stages.Fog():
            share = "adds" if values.density is None else f"{values.density}/255 of"
            dither = "" if values.dither is None else f", with dither {values.dither}/16"
            return f"{share} {_rgb(values.fog_color)}{dither} -> {_rgba(values.color)}"
        case stages.Blend():
            factors = ", ".join(
                enum_name(reg.Blend, code) for code in (values.source_factor, values.destination_factor)
            )
            return f"{factors} over {_rgba(values.destination)} -> {_rgba(values.color)}"
        case stages.WriteColor():
            return describe_rgb565(values.word)
        case stages.WriteAux():
            return f"{values.word:#06x}"
    raise TypeError(f"{type(values).__name__} has no text form")


def _level(level: stages.TmuLevel) -> str:
    texture = f"level {level.level}, {level.width}x{level.height} {enum_name(reg.TexelFormat, level.format)}"
    text = f"s {level.s / 2**18:.4f}, t {level.t / 2**18:.4f}, LOD {level.lod / 256:.3f} -> {texture}"
    if level.lod == level.lod_unbiased:
        return text
    terms = {"bias": level.lod_bias, "dither": level.lod_dither}
    added = "".join(f", {name} {value / 256:+.3f}" for name, value in terms.items() if value)
    limits = f"limits {level.lod_low / 256:g} to {level.lod_high / 256:g}"
    return f"{text}\nthe mip rule gives LOD {level.lod_unbiased / 256:.3f}{added}, {limits}"


def _filter_lines(sample: stages.TmuFilter) -> Iterator[str]:
    yield f"{'bilinear' if sample.bilinear else 'point'} -> {_rgba(sample.color)}"
    one = 1 << sample.weight_bits
    for row, column in product(range(2 if sample.bilinear else 1), repeat=2):
        weight = (sample.across if column else one - sample.across) * (sample.down if row else one - sample.down)
        texel = f"texel ({sample.columns[column]}, {sample.rows[row]}) {sample.words[row][column]:#06x}"
        share = f" x {weight}/{one * one}" if sample.bilinear else ""
        keyed = " (zeroed by texture chroma)" if sample.keyed and sample.keyed[row][column] else ""
        yield f"{texel} {_rgba(sample.texels[row][column])}{share}{keyed}"


def _operator(function: reg.Compare) -> str:
    return _OPERATORS.get(function, function.name)


def _rgb(color: Color) -> str:
    return "rgb({}, {}, {})".format(*color)


def _rgba(color: Color) -> str:
    return "rgba({}, {}, {}, {})".format(*color)
