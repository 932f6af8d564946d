"""Flying through a scene in a window."""

import math
import time
from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from glide.scene.arrays import Doubles, length, rotation
from glide.scene.description.tables import Camera
from glide.scene.geometry.camera_path import TICKS_PER_SECOND
from glide.scene.geometry.view import DEFAULT_FAR, DEFAULT_NEAR
from glide.scene.renderer import Renderer
from hw.cards import CardSpec, MipRule

if TYPE_CHECKING:
    from glide.window import Window

HELP = "W A S D move, Q E sink and rise, arrows or a drag look, Shift is faster, R starts again, Esc quits"

_DEGREES_PER_SECOND = 80
_DEGREES_PER_PIXEL = 0.2
_FRAME_SECONDS = 1 / 60
_SHIFT_SPEED_FACTOR = 4


class FlyCamera:
    """A camera that is steered by the names of the keys that are held."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._start = renderer.camera()
        self.restart()

    def restart(self) -> None:
        self._position = np.array(self._start.position, np.float64)
        east, up, south = ahead = np.array(self._start.target) - self._position
        self._speed = min(float(length(ahead)), (self._start.far or DEFAULT_FAR) / 4) / 2
        self._yaw, self._pitch = math.degrees(math.atan2(-east, -south)), 0.0
        self.turn(0, -math.degrees(math.atan2(up, math.hypot(east, south))))

    def turn(self, right: float, down: float) -> None:
        self._yaw -= right
        self._pitch = min(max(self._pitch - down, -89), 89)

    def steer(self, keys: Collection[str], seconds: float) -> None:
        def axis(negative: str, positive: str) -> float:
            return ((positive in keys) - (negative in keys)) * seconds

        self.turn(_DEGREES_PER_SECOND * axis("left", "right"), _DEGREES_PER_SECOND * axis("up", "down"))
        step = self._axes() @ (axis("a", "d"), 0, axis("w", "s")) + (0, axis("q", "e"), 0)
        if step.any():
            self._position += (
                step * self._speed * (_SHIFT_SPEED_FACTOR if "left shift" in keys or "right shift" in keys else 1)
            )
            ground = self._renderer.height(self._position[0], self._position[2])
            if ground is not None:
                self._position[1] = max(self._position[1], ground + 3 * (self._start.near or DEFAULT_NEAR))

    def current(self) -> Camera:
        target = self._position - self._axes()[:, 2]
        return replace(self._start, position=tuple(self._position.tolist()), target=tuple(target.tolist()))

    def _axes(self) -> Doubles:
        return rotation(1, self._yaw) @ rotation(0, self._pitch)


def fly(
    renderer: Renderer,
    window: "Window",
    threads: int | None = None,
    *,
    card: CardSpec | str | None = None,
    mip_rule: MipRule | str | None = None,
    filtered: bool = False,
) -> None:
    """Draw the scene in a window, in real time, until the user leaves."""
    import pygame

    camera, keys = FlyCamera(renderer), set()
    began = last = time.monotonic()
    with renderer.open_card(card=card, mip_rule=mip_rule, threads=threads) as opened:
        while window.is_open and "escape" not in keys:
            renderer.draw(opened, camera.current(), int((last - began) * TICKS_PER_SECOND))
            window.show(opened.swap().picture(filter=filtered))
            time.sleep(max(last + _FRAME_SECONDS - time.monotonic(), 0))
            for event in window.events():
                if event.type == pygame.KEYDOWN:
                    keys.add(pygame.key.name(event.key))
                    if event.key == pygame.K_r:
                        camera.restart()
                elif event.type == pygame.KEYUP and event.key != pygame.K_ESCAPE:
                    keys.discard(pygame.key.name(event.key))
                elif event.type == pygame.MOUSEMOTION and any(event.buttons):
                    camera.turn(*np.multiply(event.rel, _DEGREES_PER_PIXEL))
            now = time.monotonic()
            camera.steer(keys, min(now - last, 0.25))
            last = now
