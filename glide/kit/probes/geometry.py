"""Probes of clipping and of triangle setup (the chip's reference, sections 5 and 6.1; cards.md, section 4)."""

import numpy as np
from numpy.typing import ArrayLike

from glide.api import constants as gr
from glide.driver import Driver, Event
from glide.kit.probes.canvas import CELL, HEIGHT, SIDE, WHITE, Canvas
from glide.kit.probes.probe import Buffers, Probe, Readings
from hw import Chip
from hw.model import Model


class FlippedClip(Probe):
    """With the origin at the bottom, does the clip window count in y or in the screen's rows?"""

    name = "flipped-clip"
    LOW, HIGH = 16, HEIGHT - 10

    def draw(self, canvas: Canvas) -> None:
        canvas.call("grSstOrigin", gr.Origin.LOWER_LEFT)
        canvas.call("grClipWindow", 0, self.LOW, CELL, self.HIGH)
        canvas.fill(WHITE, 0, 0, CELL, HEIGHT)
        canvas.call("grClipWindow", CELL, self.LOW, 2 * CELL, self.HIGH)
        canvas.call("grBufferClear", WHITE, 0, 0)

    def measure(self, buffers: Buffers) -> ArrayLike:
        """The first row that the triangles reach, and the first that the clear does."""
        return np.asarray((buffers.green[:, [CELL // 2, CELL + CELL // 2]] > 0).argmax(axis=0))

    def readings(self) -> Readings:
        in_y, in_rows = HEIGHT - self.HIGH, self.LOW
        return {
            "in y, for triangles and clears": [in_y, in_y],
            "in rows for triangles, but in y for clears (DOSBox-X)": [in_rows, in_y],
            "in y for triangles, but in rows for clears": [in_y, in_rows],
            "in rows, for triangles and clears": [in_rows, in_rows],
        }


class ClipRight(Probe):
    """Does a clipped triangle reach the last column of the clip window?"""

    name = "clip-right"
    RIGHT = 40

    def draw(self, canvas: Canvas) -> None:
        canvas.call("grClipWindow", 0, 0, self.RIGHT, SIDE)
        canvas.call("grConstantColorValue", WHITE)
        canvas.triangle((0, 0), (SIDE, 0), (0, SIDE // 2))

    def measure(self, buffers: Buffers) -> ArrayLike:
        return [np.count_nonzero(buffers.green[CELL])]

    def readings(self) -> Readings:
        return {
            "it does": self.RIGHT,
            "it stops one short (DOSBox-X)": self.RIGHT - 1,
            "it goes past it": self.RIGHT + 1,
        }


class SetupPositions(Probe):
    """What becomes of a position that is not a whole number of sixteenths?"""

    name = "setup-positions"
    LEFT_EDGES = np.array([8.52, 8.547, 8.6])

    def draw(self, canvas: Canvas) -> None:
        for row, left in enumerate(self.LEFT_EDGES.tolist()):
            canvas.fill(WHITE, left, CELL * row, 24 - left)

    def measure(self, buffers: Buffers) -> ArrayLike:
        return np.asarray((buffers.green[CELL // 2 : CELL * len(self.LEFT_EDGES) : CELL] > 0).argmax(axis=1))

    def readings(self) -> Readings:
        edges = {
            "it is cut to sixteenths": np.floor(16 * self.LEFT_EDGES) / 16,
            "it is rounded to the nearest sixteenth": np.round(16 * self.LEFT_EDGES) / 16,
            "it is kept": self.LEFT_EDGES,
        }
        return {name: np.ceil(edge - 0.5) for name, edge in edges.items()}


class SetupGradients(Probe):
    """Do a triangle's gradients come from its positions as given, or as cut to sixteenths?"""

    name, reads_aux, tolerance = "setup-gradients", True, 8
    LEFT, RIGHT, RISE = 8.06, 12, 40000

    def draw(self, canvas: Canvas) -> None:
        canvas.use_depth(gr.DepthBufferMode.ZBUFFER)
        corners = (self.LEFT, 0), (self.RIGHT, 0), (self.LEFT, 100)
        canvas.triangle(*corners, ooz=lambda x, y: 1000 + self.RISE * (x == self.RIGHT))

    def measure(self, buffers: Buffers) -> ArrayLike:
        return np.diff(buffers.aux[2, 9:11])

    def readings(self) -> Readings:
        edges = {"as given (MAME, 86Box)": self.LEFT, "as cut": np.floor(16 * self.LEFT) / 16}
        return {name: round(self.RISE / (self.RIGHT - left)) for name, left in edges.items()}


class SmoothLine(Probe):
    """Which pixels does an anti-aliased line cover, and how much?"""

    name, apis, tolerance = "smooth-line", (2,), 3

    def draw(self, canvas: Canvas, call: str = "grAADrawLine") -> None:
        canvas.use_vertex_colors()
        canvas.blend(gr.Blend.SRC_ALPHA, gr.Blend.ONE_MINUS_SRC_ALPHA)
        canvas.call(call, canvas.vertex(4, 4, {"g": 255}), canvas.vertex(28, 11, {"g": 255}))

    def measure(self, buffers: Buffers) -> ArrayLike:
        return buffers.green[:16, :32]

    def readings(self) -> Readings:
        calls = {"as on the Voodoo Graphics": "grAADrawLine", "as an ordinary line": "grDrawLine"}
        return {name: self.measure(self._on_plain_model(call)) for name, call in calls.items()}

    def _on_plain_model(self, call: str) -> Buffers:
        canvas, model = Canvas(self.api), Model(card="voodoo1-2mb")
        self.draw(canvas, call)
        with Chip(card=model.card, threads=1) as chip:
            chip.start_tap()
            Driver(self.api, chip).run(canvas.finish(), stop_at=Event.NONE)
            model.play(chip.drain_tap())
        return Buffers.of(model.frame().color)
