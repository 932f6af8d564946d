"""Random programs that leave junk wherever Glide does not read.

`seed` chooses the calls and all that they read, and `junk_seed` chooses the rest. What is read is worked out here from
docs/reference/glide2.md and glide3.md, apart from the driver.
"""

from random import Random

import numpy as np
from driver.program import record

from glide.api import constants as gr
from glide.api import stream
from glide.api.stream import TexInfo
from glide.api.vertices import PARAMETER_WORDS

Primitive, Parameter = gr.Primitive, gr.VertexParameter


class CarelessProgram:
    """Each method whose name starts with `step_` makes a few calls."""

    api = None

    def __init__(self, seed, junk_seed):
        self.random, self.junk = Random(seed), Random(junk_seed).randbytes
        self.records = []
        self.colored = self.blended = self.textured = self.two_textures = False
        self.depth, self.fog = 0, 0
        self.call("grFogTable", self.junk(64))  # No screen is open yet.
        self.call("grTexSource", 0, 0, 3, TexInfo(*self.junk_words(4)))
        self.call("grGlideInit")
        self.call("grSstWinOpen", self.junk_words(1)[0], gr.Resolution.RESOLUTION_512x384, 0, 0, 0, 2, 1)
        self.call("grDepthMask", True)
        self.call("grDepthBufferFunction", gr.Compare.GEQUAL)
        self.step_state()

    def run(self, count):
        steps = [getattr(self, name) for name in dir(self) if name.startswith("step_")]
        for step in self.random.choices(steps, [6 if "draw" in step.__name__ else 1 for step in steps], k=count):
            step()
        self.call("grBufferSwap", 0)
        return b"".join(self.records)

    def call(self, name, *args):
        self.records.append(record(self.api, name, *args))

    def flip(self):
        return self.random.random() < 0.5

    def junk_words(self, count):
        return np.frombuffer(self.junk(4 * count), "<i4").tolist()

    def read_if(self, is_read, size):
        return self.random.randbytes(size) if is_read else self.junk(size)

    def floats_if(self, is_read, count, low, high):
        values = [self.random.uniform(low, high) for _ in range(count)]
        return np.array(values, "<f4").tobytes() if is_read else self.junk(4 * count)

    def tail(self):
        return self.junk(self.random.choice([0, 0, 1, 6, 64]))

    @property
    def reads_z(self):
        return self.depth == gr.DepthBufferMode.ZBUFFER or self.fog == gr.FogMode.WITH_ITERATED_Z

    @property
    def reads_w(self):
        return self.textured or self.depth == gr.DepthBufferMode.WBUFFER or self.fog == gr.FogMode.WITH_TABLE

    def step_state(self):
        self.colored, self.blended, self.textured, self.two_textures = (self.flip() for _ in range(4))
        self.depth, self.fog = self.random.randrange(3), self.random.choice([0, 0, 1, 2, 3])
        other = gr.CombineOther.TEXTURE if self.textured else gr.CombineOther.CONSTANT
        self.call("grColorCombine", 3, gr.CombineFactor.LOCAL, not self.colored, other, False)
        self.call("grAlphaCombine", 1, 0, not self.blended, gr.CombineOther.CONSTANT, False)
        self.call("grAlphaBlendFunction", gr.Blend.SRC_ALPHA, gr.Blend.ONE_MINUS_SRC_ALPHA, 4, 0)
        self.call("grDepthBufferMode", self.depth)
        self.call("grFogMode", self.fog)
        self.call("grTexCombine", 0, 4, gr.CombineFactor.ONE, 1, 0, False, False)
        self.call("grTexCombine", 1, self.two_textures, 0, 0, 0, False, False)

    def shape(self, small, large, aspect):
        """Glide 2's numbers in those of the program's version."""
        return (small, large, aspect) if self.api == 2 else (8 - small, 8 - large, 3 - aspect)

    def levels(self, small, large, aspect, texel_format, mask):
        sides = ((256 >> level, 256 >> level >> abs(aspect - 3)) for level in range(large, small + 1))
        sizes = [long * max(short, 1) * (1 + texel_format // 8) for long, short in sides]
        return b"".join(self.read_if(mask >> level % 2 & 1, size) for level, size in enumerate(sizes, large))

    def any_chain(self):
        large = self.random.randrange(3, 9)
        texel_format = self.random.choice([0, 1, 5, 10, 12])
        return (
            self.random.randrange(large, 9),
            large,
            self.random.randrange(7),
            texel_format,
            self.random.randrange(1, 4),
        )

    def step_texture(self):
        small, large, aspect, texel_format, mask = chain = self.any_chain()
        tmu, shape = self.random.randrange(2), self.shape(small, large, aspect)
        info = TexInfo(*shape, texel_format, self.levels(*chain) + self.tail())
        self.call("grTexDownloadMipMap", tmu, 64, mask, info)
        self.call("grTexSource", tmu, 64, mask, info)
        level = tmu, 64, *shape, texel_format, mask
        self.call("grTexDownloadMipMapLevel", *level, self.levels(small, small, *chain[2:]) + self.tail())
        row_bytes = max(256 >> small >> max(aspect - 3, 0), 1) * (1 + texel_format // 8)
        row = self.read_if(mask >> small % 2 & 1, row_bytes)
        self.call("grTexDownloadMipMapLevelPartial", *level, row + self.junk(40), 0, 0)
        self.call("grTexMultibaseAddress", tmu, 1, 64, mask, TexInfo(*self.junk_words(2), shape[2], texel_format))

    def step_ignored(self):
        self.call("grTexDownloadMipMap", 2, 0, 3, TexInfo(*self.junk_words(4), self.junk(99)))
        self.call("grLfbWriteRegion", 7, 0, 0, 0, 4, 4, *[False] * (self.api == 3), 8, self.junk(32))
        self.call("lfbWrite", 0, 0, self.junk(16))

    def ncc_table(self):
        return self.junk(64) + self.random.randbytes(48) + self.tail()

    def step_tables(self):
        tmu = [self.random.randrange(2)] * (self.api == 2)
        first, last = sorted(self.random.choices(range(256), k=2))
        entries = (self.read_if(first <= entry <= last, 3) + self.junk(1) for entry in range(256))
        self.call("grTexDownloadTablePartial", *tmu, 2, b"".join(entries), first, last)
        self.call("grTexDownloadTable", *tmu, self.random.randrange(2), self.ncc_table())
        self.call("grFogTable", self.random.randbytes(64) + self.tail())

    def pixels(self, count, mode, order):
        if mode != gr.LfbWriteMode.LFBWRITEMODE_888:
            return self.random.randbytes(count * (2 if mode == 0 else 4))
        parts = ((self.random.randbytes(3), self.junk(1)) for _ in range(count))
        return b"".join(color + spare if order < gr.ColorFormat.RGBA else spare + color for color, spare in parts)

    def step_store(self):
        mode, order = self.random.choice([0, 4, 5]), self.random.randrange(4)
        width, height, gap = self.random.randrange(1, 9), self.random.randrange(1, 5), self.random.randrange(9)
        rows = [self.pixels(width, mode, order) + self.junk(gap) for _ in range(height)]
        stride = len(rows[0]) * self.random.choice([1, -1])
        self.call("grLfbWriteColorFormat", order)
        self.call("grLfbWriteRegion", 1, 99, 9, mode, width, height, *[False] * (self.api == 3), stride, b"".join(rows))
        self.call("grLfbLock", gr.Lock.WRITE_ONLY, 1, mode, 0, False, None)
        self.call("lfbWrite", 120, 5, self.pixels(width, mode, order))
        self.call("grLfbUnlock", gr.Lock.WRITE_ONLY, 1)


class CarelessProgram2(CarelessProgram):
    api = 2
    hint = 0
    handles = 0

    def step_hint(self):
        self.hint = self.random.getrandbits(5)
        self.call("grHints", gr.Hint.STWHINT, self.hint)

    def vertex(self, smooth=False):
        second = self.textured and self.two_textures
        return b"".join(
            [
                self.floats_if(True, 2, -9, 60),
                self.junk(4),
                self.floats_if(self.colored, 3, 0, 255),
                self.floats_if(self.reads_z, 1, 0, 65535),
                self.floats_if(self.blended or smooth or self.fog == gr.FogMode.WITH_ITERATED_ALPHA, 1, 0, 255),
                self.floats_if(self.reads_w, 1, 0.1, 1),
                self.floats_if(self.textured, 2, 0, 256),
                self.floats_if(self.textured and self.hint & gr.StwHint.W_DIFF_TMU0, 1, 0.1, 1),
                self.floats_if(second and self.hint & gr.StwHint.ST_DIFF_TMU1, 2, 0, 256),
                self.floats_if(second and self.hint & gr.StwHint.W_DIFF_TMU1, 1, 0.1, 1),
            ]
        )

    def step_draw(self):
        names = {"grDrawPoint": 1, "grDrawLine": 2, "grDrawTriangle": 3, "guDrawTriangleWithClip": 3}
        (name, corners), smooth = self.random.choice(list(names.items())), self.flip()
        name = name.replace("Draw", "AADraw") if smooth else name
        self.call(name, *(self.vertex(smooth) for _ in range(corners)), *[True] * 3 * (name == "grAADrawTriangle"))

    def step_draw_polygon(self):
        name = self.random.choice(["grDrawPolygon", "grDrawPlanarPolygon", "grAADrawPolygon"])
        indices = self.random.choices(range(9), k=self.random.randrange(1, 6))
        used = set(indices) if len(indices) >= 3 else ()
        vertices = [self.vertex("AA" in name) if index in used else self.junk(60) for index in range(10)]
        self.call(name, len(indices), np.array(indices, "<i4").tobytes() + self.tail(), b"".join(vertices))
        self.call(f"{name}VertexList", len(indices), b"".join(vertices[index] for index in indices) + self.tail())
        self.call(name, 3, self.junk(4) + b"\xff" * 4 + self.junk(4), self.junk(180))

    def step_managed_texture(self):
        small, large, aspect, texel_format, mask = chain = self.any_chain()
        self.call("guTexAllocateMemory", 0, mask, 0, 0, texel_format, 1, small, large, aspect, 0, 0, 1, 1, 0.0, False)
        table = self.ncc_table() if texel_format == gr.TextureFormat.YIQ_422 else self.junk(112)
        self.call("guTexDownloadMipMap", self.handles, self.levels(*chain) + self.tail(), table)
        self.call("guTexDownloadMipMapLevel", self.handles, small, self.levels(small, small, *chain[2:]) + self.tail())
        self.call("guTexSource", self.handles)
        self.call("guTexDownloadMipMap", 1000, self.junk(64), self.junk(112))
        self.handles += 1

    def step_rle(self):
        """Four texels come from the second of three rows, after its first two pixels."""
        used = self.random.choices(range(0xE0), k=2)
        row = b"\xe2" + self.junk(1) + bytes([used[0], 0xE3, used[1]]) + self.junk(3)
        bitmap = self.junk(4) + bytes([5, len(row), 2]) + self.junk(5) + row + self.junk(2)
        colors = b"".join(self.read_if(index in used, 2) for index in range(256))
        self.call("ConvertAndDownloadRle", 0, 64, 6, 6, 3, 10, 3, bitmap, 3, 2, 1, 4, 1, 4, 4, colors)


class CarelessProgram3(CarelessProgram):
    api = 3

    def __init__(self, seed, junk_seed):
        super().__init__(seed, junk_seed)
        self.step_layout()

    def step_state(self):
        super().step_state()
        self.call("grDrawVertexArray", Primitive.TRIANGLE_STRIP, 0, [self.junk(16)])
        self.may_continue = False  # The kept vertices hold junk for what the old state did not read.

    def step_layout(self):
        parameters = [
            Parameter[name] for name in ("XY", "Z", "W", "Q", "A", "ST0", "Q0", "ST1", "Q1", "ST2", "FOG_EXT")
        ]
        self.random.shuffle(parameters)
        self.packed, self.clip, self.smooth = self.flip(), self.flip(), self.flip()
        self.layout, self.size, self.may_continue = {}, 0, False
        for parameter in [*parameters, Parameter.PARGB if self.packed else Parameter.RGB]:
            self.size += self.random.choice([0, 0, 1, 8])
            enabled = parameter in (Parameter.XY, Parameter.W, Parameter.RGB, Parameter.PARGB) or self.flip()
            self.call("grVertexLayout", parameter, self.size, enabled)
            if enabled:
                self.layout[parameter] = self.size
            self.size += 4 * PARAMETER_WORDS[parameter]
        self.call("grVertexLayout", Parameter.RGB if self.packed else Parameter.PARGB, 0, False)
        self.call("grCoordinateSpace", self.clip)
        self.call("grViewport", 0, 0, 60, 60)
        self.call("grEnable" if self.smooth else "grDisable", gr.Feature.AA_ORDERED)

    def vertex(self, smooth=False):
        second, full = self.textured and self.two_textures, 1 if self.clip else 255
        on_coordinate = self.fog == gr.FogMode3.WITH_TABLE_ON_FOGCOORD_EXT
        reads_q = self.reads_w or (on_coordinate and Parameter.FOG_EXT not in self.layout)
        values = {
            Parameter.XY: self.floats_if(True, 2, *((-1, 1) if self.clip else (-9, 60))),
            Parameter.Z: self.floats_if(self.reads_z, 1, 0, full),
            Parameter.W: self.floats_if(self.clip, 1, 1, 2),
            Parameter.Q: self.floats_if(reads_q, 1, 0.1, 1),
            Parameter.FOG_EXT: self.floats_if(self.reads_w or on_coordinate, 1, 0.1, 1),
            Parameter.A: self.floats_if((self.blended or smooth) and not self.packed, 1, 0, full),
            Parameter.RGB: self.floats_if(self.colored, 3, 0, full),
            Parameter.PARGB: self.read_if(self.colored, 3) + self.read_if(self.blended or smooth, 1),
            Parameter.ST0: self.floats_if(self.textured, 2, 0, full),
            Parameter.Q0: self.floats_if(self.textured, 1, 0.1, 1),
            Parameter.ST1: self.floats_if(second, 2, 0, full),
            Parameter.Q1: self.floats_if(second, 1, 0.1, 1),
            Parameter.ST2: self.junk(8),
        }
        vertex = bytearray(self.junk(self.size))
        for parameter, offset in self.layout.items():
            vertex[offset : offset + len(values[parameter])] = values[parameter]
        return bytes(vertex)

    def step_draw(self):
        self.call("grDrawPoint", self.vertex(self.smooth) + self.tail())
        self.call("grDrawLine", self.vertex(self.smooth), self.vertex(self.smooth))
        self.call("grDrawTriangle", *(self.vertex() for _ in range(3)))
        self.call("grAADrawTriangle", *(self.vertex(smooth=True) for _ in range(3)), True, True, True)

    def step_draw_array(self):
        primitive = self.random.choice(list(Primitive)[: None if self.may_continue else -2])
        count = self.random.randrange(1, 8)
        used = {
            Primitive.POINTS: count,
            Primitive.LINES: count - count % 2,
            Primitive.LINE_STRIP: count * (count > 1),
            Primitive.TRIANGLES: count - count % 3,
        }
        smooth = self.smooth and primitive in used
        self.may_continue |= primitive not in used
        vertices = [
            self.vertex(smooth) if n < used.get(primitive, count) else self.junk(self.size) for n in range(count)
        ]
        self.call("grDrawVertexArray", 99, count, [self.junk(self.size)] * count)
        if self.flip():
            self.call("grDrawVertexArray", primitive, count, vertices)
        else:
            data = b"".join(vertex + self.junk(5) for vertex in vertices)
            self.call("grDrawVertexArrayContiguous", primitive, count, data, self.size + 5)

    def step_palette_with_alpha(self):
        entries = self.junk(4 * 9) + self.random.randbytes(4 * 100) + self.junk(4 * 9)
        self.call("grTexDownloadTablePartial", gr.TextureTable3.PALETTE_6666_EXT, entries, 9, 108)

    def step_gamma(self):
        count = self.random.choice([5, 32, 256, 300])
        tables = (b"".join(self.read_if(n < 256, 1) + self.junk(3) for n in range(count)) for _ in range(3))
        self.call("grLoadGammaTable", count, *(table + self.tail() for table in tables))


def careless_program(api, seed, junk_seed, steps=60):
    return (CarelessProgram2 if api == 2 else CarelessProgram3)(seed, junk_seed).run(steps)


def split(records, share):
    """The records before and after a point."""
    ends = [found.end for found in stream.records(records)]
    middle = ends[int(share * len(ends))]
    return records[:middle], records[middle:]
