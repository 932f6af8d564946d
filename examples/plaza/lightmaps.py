"""Bakes lightmaps: a sun with soft shadows, the light of the sky, and two bounces.

The card itself draws the shadow maps, one for each direction that light comes from.
"""

from collections.abc import Iterator

import numpy as np
from charts import Chart, resampled, unit
from noise import Field

import glide
from glide import glide2 as gr

SUN_LIGHT = np.array([1.25, 0.84, 0.44])
SKY_LIGHT = np.array([0.075, 0.11, 0.19])
SUN_RADIUS = 0.016
SUN_SAMPLES, SKY_SAMPLES = 12, 72
BOUNCE_STRIDE, BOUNCE_PATCHES = 6, 1500
TRANSPARENT = "glass", "lamp"
FOLIAGE = "leaves", "bush"


class ShadowMaps:
    def __init__(self, card: glide.Card, charts: list[Chart], leaf: Field) -> None:
        self._card = card
        self._leaf = glide.Texture(leaf, "ARGB_4444")
        corners = {
            chart: np.dstack([chart.points, chart.uvs]).reshape(-1, 5)[chart.triangles.ravel()]
            for chart in charts
            if chart.material not in TRANSPARENT
        }
        self._solid, self._foliage = (
            np.concatenate([rows for chart, rows in corners.items() if (chart.material in FOLIAGE) == is_foliage])
            for is_foliage in (False, True)
        )
        card.grDepthBufferMode(gr.GR_DEPTHBUFFER_ZBUFFER)
        card.grDepthMask(True)
        card.grAlphaTestReferenceValue(100)
        card.grAlphaTestFunction(gr.GR_CMP_GREATER)

    def is_unshadowed(self, direction: Field, points: Field) -> np.ndarray:
        """Whether each point has a clear view in that direction."""
        card, across = self._card, unit(np.cross(direction, (0.01, 1, 0)))
        axes = np.array([across, np.cross(direction, across), -direction]).T
        low, high = (extreme(self._solid[:, :3] @ axes, axis=0) for extreme in (np.min, np.max))
        scale = (card.width, card.height, 65535) / (high - low + 2)
        matrix, offset = np.float32(axes * scale), np.float32((1 - low) * scale)
        card.clear()
        for texture, corners in ((None, self._solid), (self._leaf, self._foliage)):
            placed = corners[:, :3] @ matrix + offset
            card.shade(texture)
            card.draw(glide.vertices(placed[:, :2], z=placed[:, 2], st=256 * corners[:, 3:]))
        x, y, z = (matrix.T @ points.T + offset[:, None]).astype(np.int32)
        return z <= card.aux.take(y * card.width + x, mode="clip") + 0.05 * scale[2]


def spiral(count: int) -> Iterator[tuple[float, float, float]]:
    """A golden-angle spiral: evenly spread fractions from 0 to 1, each with the cosine and sine of an angle."""
    for n in range(count):
        yield (n + 0.5) / count, np.cos(2.39996 * n), np.sin(2.39996 * n)


class Samples:
    """Points on every chart, in one list."""

    def __init__(self, charts: list[Chart], stride: int) -> None:
        self.shapes = [tuple(-(-(n - 1) // stride) + 1 for n in chart.shape) for chart in charts]
        self.counts = [rows * columns for rows, columns in self.shapes]
        rows = self.gathered([np.dstack([chart.points, chart.normals]) for chart in charts], inset=0.25)
        self.points, self.normals = np.float32(rows[:, :3]), np.float32(unit(rows[:, 3:]))
        self.is_foliage = np.repeat([chart.material in FOLIAGE for chart in charts], self.counts)

    def gathered(self, grids: list[Field], inset: float = 0) -> Field:
        parts = (resampled(grid, shape, inset) for grid, shape in zip(grids, self.shapes, strict=True))
        return np.concatenate([part.reshape(-1, part.shape[-1]) for part in parts])

    def grids(self, values: Field) -> list[Field]:
        parts = np.split(values, np.cumsum(self.counts)[:-1])
        return [part.reshape(*shape, -1) for part, shape in zip(parts, self.shapes, strict=True)]


def bake(charts: list[Chart], albedos: dict[str, Field], sun: Field, leaf: Field) -> list[Field]:
    """The linear light at each texel of each chart."""
    fine, coarse = Samples(charts, 1), Samples(charts, BOUNCE_STRIDE)
    with glide.Card(960, 720) as card:
        shadows = ShadowMaps(card, charts, leaf)
        lifted = fine.points + 0.07 * fine.normals

        def received(direction: Field, by_leaves: float) -> Field:
            facing = np.where(fine.is_foliage, by_leaves, (fine.normals @ np.float32(direction)).clip(0))
            return facing * shadows.is_unshadowed(direction, lifted)

        across = unit(np.cross(sun, (0, 1, 0)))
        disc = [sun + SUN_RADIUS * r**0.5 * (x * across + y * np.cross(sun, across)) for r, x, y in spiral(SUN_SAMPLES)]
        dome = [np.array([x * (1 - h * h) ** 0.5, h, z * (1 - h * h) ** 0.5]) for h, x, z in spiral(SKY_SAMPLES)]
        sunlit = sum(received(unit(direction), 0.6) for direction in disc) / SUN_SAMPLES
        openness = sum(received(direction, 0.8) for direction in dome) * 2 / SKY_SAMPLES
    openness = fine.gathered([blurred(grid) for grid in fine.grids(openness)]).clip(0, 1)
    direct = sunlit[:, None] * SUN_LIGHT + openness * SKY_LIGHT

    albedo = np.repeat([albedos[chart.material] * np.square(chart.color) for chart in charts], coarse.counts, axis=0)
    areas = np.repeat([chart.extent.prod() for chart in charts] / np.array(coarse.counts), coarse.counts)
    patches, shares = bounce_weights(coarse, areas)
    light = direct
    for _ in range(2):
        bounced = shares @ np.float32(coarse.gathered(fine.grids(light)) * albedo)[patches]
        light = direct + (1.2 - openness) * fine.gathered(coarse.grids(bounced))
    return fine.grids(light)


def bounce_weights(samples: Samples, areas: Field) -> tuple[np.ndarray, Field]:
    """Choose samples to reflect light, and return them with their weights as seen from every sample.

    The weights are form factors with no test of visibility, since little stands between the walls of an open square.
    """
    patches = np.searchsorted(np.cumsum(areas), (np.arange(BOUNCE_PATCHES) + 0.5) / BOUNCE_PATCHES * areas.sum())
    points, normals = samples.points, samples.normals
    heights = np.einsum("ij,ij->i", points, normals)
    squares = np.einsum("ij,ij->i", points, points)
    distances = squares[:, None] + squares[patches] - 2 * points @ points[patches].T + np.float32(1.5)
    ahead = (normals @ points[patches].T - heights[:, None]).clip(0)
    facing = (points @ normals[patches].T - heights[patches]).clip(0)
    factors = ahead * facing / distances**2 + np.float32(1e-7)
    return patches, factors / factors.sum(axis=1, keepdims=True)


def blurred(grid: Field) -> Field:
    for _ in range(2):
        padded = np.concatenate([grid[:1], grid, grid[-1:]])
        grid = ((padded[:-2] + padded[1:-1] + padded[2:]) / 3).swapaxes(0, 1)
    return grid
