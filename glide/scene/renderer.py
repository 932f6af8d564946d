"""Drawing a scene's frames on a card."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from glide import Card, Frame
from glide.errors import AssetError, UsageError
from glide.files import StrPath
from glide.scene import budget
from glide.scene.description.loading import load_scene
from glide.scene.description.tables import Animation, Camera, Scene
from glide.scene.description.validation import check_scene
from glide.scene.geometry.camera_path import frame_cameras
from glide.scene.geometry.framing import framed
from glide.scene.geometry.view import View
from glide.scene.geometry.world import World
from glide.scene.rendering.baked.renderer import BakedRenderer
from glide.scene.rendering.baked.selection import is_baked
from glide.scene.rendering.classic.renderer import ClassicRenderer
from glide.scene.rendering.hud import HudLayer
from glide.scene.rendering.passes import PassDrawer
from hw.cards import CardSpec, MipRule


class WorldRenderer(Protocol):
    """Draws everything in a frame except the HUD. The classic and the baked path each have one."""

    def draw(self, drawer: PassDrawer, view: View, tick: int) -> None: ...


class Renderer:
    """A loaded scene, which can be drawn on any card that is open at its size. `name` is what errors call the scene.

    Each frame reads the scene's camera, dynamic lights, actors and `building_detail` again. The rest is fixed at load.
    """

    def __init__(self, scene: Scene, name: StrPath = "Scene") -> None:
        check_scene(scene, str(name))
        self.scene = scene
        self._name = name
        self._last_framed: tuple[str, Camera] | None = None
        with self._errors_named(), budget.limited("loading", budget.FOR_LOADING):
            self.world = World(scene)
            self.world_renderer: WorldRenderer = (
                BakedRenderer(self.world) if is_baked(self.world) else ClassicRenderer(self.world)
            )
            self._hud = HudLayer(scene.hud, scene.size)

    @property
    def is_baked(self) -> bool:
        return isinstance(self.world_renderer, BakedRenderer)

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
        """The scene's camera, with a position and a target whether or not it had them."""
        return next(self._frame_cameras(self.scene.animation or Animation()))[0]

    def height(self, x: float, z: float, tick: int | None = None) -> float | None:
        """The Y of the terrain as it is drawn, or None where there is none. Waves count only if there is a tick."""
        return None if self.world.terrain is None else self.world.terrain.height(x, z, tick)

    def draw(self, card: Card, camera: Camera | None = None, tick: int = 0) -> None:
        """Draw one frame into the back buffer, without swapping."""
        if (card.width, card.height) != tuple(self.scene.size):
            raise UsageError(f"the scene's size is {self.scene.size}, but the card's is {card.width, card.height}")
        with self._errors_named(), budget.limited("a frame", budget.FOR_A_FRAME):
            view = View.of(self.camera() if camera is None else self._framed(camera), self.scene.size)
            drawer = PassDrawer(card)
            self.world_renderer.draw(drawer, view, tick)
            self._hud.draw(drawer)

    def frames(self, card: Card, tick: int = 0) -> Iterator[Frame]:
        """Draw and swap each frame of the scene's animation, or just one if it has none. Time starts at `tick`."""
        for camera, ticks in self._frame_cameras(self.scene.animation or Animation(frames=1)):
            self.draw(card, camera, tick + ticks)
            yield card.swap()

    def _frame_cameras(self, animation: Animation) -> Iterator[tuple[Camera, int]]:
        camera = self.scene.camera
        if not animation.path:
            camera = self._framed(camera, animation.turntable)
        return frame_cameras(camera, animation)

    def _framed(self, camera: Camera, from_all_sides: bool = False) -> Camera:
        """Framing is slow, and should not follow the actors about, so the last result is kept."""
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
            raise type(error)(f"{self._name}: {error}") from error


def render(
    scene: Scene | StrPath,
    *,
    tick: int = 0,
    card: CardSpec | str | None = None,
    mip_rule: MipRule | str | None = None,
    threads: int | None = None,
) -> Frame:
    """The first frame of a scene, or of the scene file, model or heightmap at a path."""
    renderer = Renderer(scene) if isinstance(scene, Scene) else Renderer(load_scene(scene), scene)
    with renderer.open_card(card=card, mip_rule=mip_rule, threads=threads) as opened:
        return next(renderer.frames(opened, tick))
