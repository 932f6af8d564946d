"""Flying through a scene in a window, and keeping a camera, a shot or a flown path."""

import itertools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from PIL import Image

from glide import Card
from glide.errors import GlideError
from glide.files import write_bytes
from glide.scene import Animation, Camera, Renderer, Scene, Waypoint
from glide.scene.assets.ticks import TICKS_PER_SECOND
from glide.scene.description.camera import MAX_FIELD, MIN_FIELD, as_vector
from glide.scene.description.documents import as_toml, document_of, saved_notice, write_scene
from glide.scene.description.tables import MAX_FRAMES
from glide.scene.projection.view import DEFAULT_FAR, DEFAULT_NEAR
from glide.traces.pictures import encode_frame
from glide.viewer.window import Window

HELP = (
    "W A S D move, Q E sink and rise, arrows or a drag look, Z X roll, - + zoom, Shift is faster, Space stops time,\n"
    "C prints the camera, P saves a shot, F starts and ends a flown path, R starts again, Esc quits"
)

_ZOOM_DEGREES_PER_SECOND = 20
_WAYPOINT_SECONDS = 0.25
_DIGITS = 3
_OVER_SHARES = 0.5, 1, 0


class Flight:
    """Shots and paths are saved under names that begin with `stem`. `over` is a picture to lay over the view."""

    def __init__(
        self,
        renderer: Renderer,
        stem: Path,
        on_notice: Callable[[str], None],
        *,
        filtered: bool = False,
        over: Image.Image | None = None,
    ) -> None:
        self._renderer, self._stem, self._on_notice, self._filtered = renderer, stem, on_notice, filtered
        self._over = None if over is None else np.asarray(over.convert("RGB").resize(renderer.scene.size))
        self._over_shares = itertools.cycle(_OVER_SHARES)
        self._over_share = next(self._over_shares)
        start = renderer.camera()
        self._start = Camera(start.position, start.target, start.field_of_view, start.near, start.far, roll=start.roll)
        self._speed = min(math.dist(start.position or (), start.target or ()), (start.far or DEFAULT_FAR) / 4) / 2
        self.camera, self.tick = replace(self._start), renderer.scene.tick
        self._is_paused = False
        self._path: list[tuple[float, Camera]] = []
        """While a path is being flown, the camera of each frame, with the seconds since the path began."""
        self._path_tick = self.tick

    def run(self, window: Window, card: Card) -> None:
        """Draw the scene in real time until the user leaves, and then print the camera."""
        actions: dict[str, Callable[[], object]] = {
            "c": self.print_camera,
            "p": lambda: self.save_shot(card),
            "f": self.toggle_path,
            "r": self._restart,
            "space": self._toggle_time,
            "tab": self._cycle_over,
        }
        while window.is_open:
            self._renderer.draw(card, self.camera, self.tick)
            window.show(self._with_over(card.swap().picture(filter=self._filtered)))
            self.advance(window)
            for key in filter(actions.__contains__, window.pressed):
                try:
                    actions[key]()
                except GlideError as error:  # A full disk should not cost the user a place that was hard to find.
                    self._on_notice(str(error))
        self.print_camera()
        if self._path:
            self.toggle_path()

    def advance(self, window: Window) -> None:
        camera, before = self.camera, self.camera.position
        window.steer(camera, self._speed)
        if zoom := bool({"-", "[-]"} & window.keys) - bool({"=", "+", "[+]"} & window.keys):
            degrees = camera.degrees + _ZOOM_DEGREES_PER_SECOND * window.seconds * zoom
            camera.field_of_view = min(max(degrees, MIN_FIELD), MAX_FIELD)
        if camera.position and camera.position != before:
            x, y, z = camera.position
            if (ground := self._renderer.height(x, z)) is not None:
                camera.move(up=max(ground + 3 * (camera.near or DEFAULT_NEAR) - y, 0))
        self.tick += 0 if self._is_paused else window.seconds * TICKS_PER_SECOND
        if self._path:
            self._path.append((self._path[-1][0] + window.seconds, replace(camera)))

    def print_camera(self) -> None:
        print(as_toml({"camera": document_of(_rounded(self.camera))}).lstrip(), flush=True)

    def save_shot(self, card: Card) -> None:
        """Save the picture, and beside it the scene file that draws it again."""
        camera, tick = _rounded(self.camera), round(self.tick, _DIGITS)
        self._renderer.draw(card, camera, tick)
        picture, scene = self._free_names("shot", ".png", ".toml")
        write_bytes(picture, encode_frame(card.swap(), filtered=self._filtered))
        self._on_notice(f"saved {picture}")
        self._save(scene, camera=camera, tick=tick, animation=None)

    def toggle_path(self) -> None:
        if not self._path:
            self._path, self._path_tick = [(0, replace(self.camera))], self.tick
            self._on_notice("recording a path. F ends it")
            return
        times = np.array([seconds for seconds, _ in self._path])
        poses = np.array([(*(c.position or ()), *(c.target or ()), c.roll, c.degrees) for _, c in self._path])
        wanted = np.linspace(0, times[-1], math.ceil(times[-1] / _WAYPOINT_SECONDS) + 1)
        rows = np.stack([np.interp(wanted, times, column) for column in poses.T], axis=1).round(_DIGITS)
        rolls, zooms = np.ptp(poses[:, 6:], axis=0) > 0
        path = [
            Waypoint(as_vector(row[:3]), as_vector(row[3:6]), row[6] if rolls else None, row[7] if zooms else None)
            for row in rows
        ]
        animation = Animation(min(round(times[-1] * Animation().rate) + 1, MAX_FRAMES), path=path)
        (name,) = self._free_names("path", ".toml")
        self._save(name, camera=_rounded(self._path[0][1]), tick=round(self._path_tick, _DIGITS), animation=animation)
        self._path = []

    def _save(self, path: Path, **keys: Any) -> None:
        scene: Scene = replace(self._renderer.scene, **keys)
        self._on_notice(saved_notice(path, write_scene(scene, path)))

    def _free_names(self, kind: str, *suffixes: str) -> list[Path]:
        numbered = (f"{self._stem}-{kind}-{number}" for number in itertools.count(1))
        names = ([Path(name + suffix) for suffix in suffixes] for name in numbered)
        return next(paths for paths in names if not any(path.exists() for path in paths))

    def _restart(self) -> None:
        self.camera = replace(self._start)

    def _toggle_time(self) -> None:
        self._is_paused = not self._is_paused

    def _cycle_over(self) -> None:
        self._over_share = next(self._over_shares)

    def _with_over(self, picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
        if self._over is None:
            return picture
        return np.asarray(Image.blend(Image.fromarray(picture), Image.fromarray(self._over), self._over_share))


def _rounded(camera: Camera) -> Camera:
    def short(value: Any) -> Any:
        return None if value is None else np.round(value, _DIGITS).tolist()

    keys = "position", "target", "field_of_view", "near", "far", "roll"
    return replace(camera, **{key: short(getattr(camera, key)) for key in keys})
