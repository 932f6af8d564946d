"""Drawing a scene's frames on a card."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from glide import Card, Frame
from glide.errors import AssetError, GlideWarning, UsageError
from glide.files import StrPath
from glide.scene import budget
from glide.scene.description.camera import Camera
from glide.scene.description.loading import load_scene
from glide.scene.description.tables import Animation, Scene
from glide.scene.description.unused import unused_keys
from glide.scene.description.validation import check_scene
from glide.scene.geometry.camera_path import frame_camera, frame_ticks
from glide.scene.geometry.framing import framed
from glide.scene.geometry.model_cameras import chosen_model_camera
from glide.scene.geometry.world import World
from glide.scene.projection.view import View
from glide.scene.rendering.baked.renderer import BakedRenderer
from glide.scene.rendering.baked.selection import is_baked
from glide.scene.rendering.classic.renderer import ClassicRenderer
from glide.scene.rendering.hud import HudLayer
from glide.scene.rendering.passes import PassDrawer
from glide.scene.rendering.stills import report_still_images
from hw.cards import CardSpec, MipRule

_MAX_TICK = 1 << 32


class WorldRenderer(Protocol):
    """Draws everything in a frame except the HUD. The classic and the baked path each have one."""

    def draw(self, drawer: PassDrawer, view: View) -> None: ...

    def unused_keys(self) -> Iterator[str]:
        """The scene's keys that this path does not draw, each with the reason."""


class Renderer:
    """A loaded scene, which can be drawn on any card that is open at its size. `name` is what errors call the scene.

    Each frame reads the scene's camera, gamma, dynamic lights, actors and `building_detail` again. The rest is fixed
    at load.
    """

    def __init__(self, scene: Scene, name: StrPath = "Scene") -> None:
        check_scene(scene, str(name))
        self.scene = scene
        self.name = name
        self._last_framed: tuple[str, Camera] | None = None
        with self._errors_named(), budget.limited("loading", budget.FOR_LOADING):
            self.world = World(scene)
            self.world_renderer: WorldRenderer = (
                BakedRenderer(self.world) if is_baked(self.world) else ClassicRenderer(self.world)
            )
            self._hud = HudLayer(scene.hud, scene.size)
            report_still_images(scene)
        for key in dict.fromkeys([*unused_keys(scene), *self.world_renderer.unused_keys()]):
            warnings.warn(f"{name}: no effect: {key}", GlideWarning, stacklevel=2)

    @property
    def is_baked(self) -> bool:
        return isinstance(self.world_renderer, BakedRenderer)

    @property
    def frame_count(self) -> int:
        return self.scene.animation.frames if self.scene.animation else 1

    def open_card(
        self,
        *,
        card: CardSpec | str | None = None,
        mip_rule: MipRule | str | None = None,
        threads: int | None = None,
        record: StrPath | None = None,
    ) -> Card:
        """Open a card at the scene's size. The arguments are those of `Card`."""
        with self._errors_named():
            return Card(*self.scene.size, card=card, mip_rule=mip_rule, gamma=1, threads=threads, record=record)

    def camera(self) -> Camera:
        """The camera of the first frame, with a position and a target whether or not the scene's had them."""
        with self._errors_named():
            return self._frame_camera(0, self.scene.tick)

    def height(self, x: float, z: float, tick: int | None = None) -> float | None:
        """The Y of the terrain as it is drawn, or None where there is none. Waves count only if there is a tick."""
        return None if self.world.terrain is None else self.world.terrain.height(x, z, tick)

    def draw(self, card: Card, camera: Camera | None = None, tick: float | None = None) -> None:
        """Draw one frame into the back buffer, without swapping. The camera and the time default to the scene's."""
        if (card.width, card.height) != tuple(self.scene.size):
            raise UsageError(f"the scene's size is {self.scene.size}, but the card's is {card.width, card.height}")
        tick = self.scene.tick if tick is None else tick
        if not abs(tick) <= _MAX_TICK:
            raise UsageError(f"tick must be a number within {_MAX_TICK:,} of 0, not {tick}")
        with self._errors_named(), budget.limited("a frame", budget.FOR_A_FRAME), card.batch() as batch:
            self.world.advance(tick)
            placed = self._frame_camera(0, tick) if camera is None else self._placed(camera, tick)
            drawer = PassDrawer(card, batch, self.scene.gamma)
            self.world_renderer.draw(drawer, placed.view(self.scene.size))
            self._hud.draw(drawer)

    def frame(self, card: Card, number: int = 0, tick: float | None = None) -> Frame:
        """Draw and swap one frame of the scene's animation, whose first frame is at `tick`."""
        now = (self.scene.tick if tick is None else tick) + frame_ticks(self.scene.animation or Animation(), number)
        with self._errors_named():
            camera = self._frame_camera(number, now)
        self.draw(card, camera, now)
        return card.swap()

    def frames(self, card: Card, tick: float | None = None) -> Iterator[Frame]:
        """Draw and swap each frame of the scene's animation, or just one if it has none. Time starts at `tick`."""
        return (self.frame(card, number, tick) for number in range(self.frame_count))

    def _frame_camera(self, number: int, tick: float) -> Camera:
        camera, animation = self.scene.camera, self.scene.animation or Animation()
        return frame_camera(
            camera if animation.path else self._placed(camera, tick, animation.turntable), animation, number
        )

    def _placed(self, camera: Camera, tick: float, from_all_sides: bool = False) -> Camera:
        """Framing is slow, and should not follow the actors about, so the last result is kept."""
        if choice := chosen_model_camera(camera, self.world):
            return choice.camera(camera, self.scene.size, tick)
        if camera.position is not None and camera.target is not None:
            return camera
        request = f"{camera!r} {from_all_sides}"
        if self._last_framed is None or self._last_framed[0] != request:
            self._last_framed = request, framed(camera, self.world, from_all_sides=from_all_sides)
        return self._last_framed[1]

    @contextmanager
    def _errors_named(self) -> Iterator[None]:
        try:
            yield
        except (AssetError, UsageError) as error:
            raise type(error)(f"{self.name}: {error}") from error


def render(
    scene: Scene | StrPath,
    *,
    tick: float | None = None,
    card: CardSpec | str | None = None,
    mip_rule: MipRule | str | None = None,
    threads: int | None = None,
) -> Frame:
    """The first frame of a scene, or of the scene file, model or heightmap at a path."""
    renderer = Renderer(scene) if isinstance(scene, Scene) else Renderer(load_scene(scene), scene)
    with renderer.open_card(card=card, mip_rule=mip_rule, threads=threads) as opened:
        return renderer.frame(opened, 0, tick)
