"""From a scene, or any file that stands for one, to frames on a card."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol

from glide import Card, Frame
from glide.errors import AssetError, UsageError
from glide.files import StrPath
from glide.scene import budget
from glide.scene.assets import AssetFile
from glide.scene.baked.families import is_baked
from glide.scene.baked.path import BakedPath
from glide.scene.classic.path import ClassicPath
from glide.scene.description import Animation, Camera, Scene
from glide.scene.formats import MODEL_SUFFIXES
from glide.scene.framing import framed
from glide.scene.hud import HudLayer
from glide.scene.motion import shots
from glide.scene.painter import Painter
from glide.scene.preview import model_scene, terrain_scene
from glide.scene.scene_file import check_scene, read_scene
from glide.scene.view import View
from glide.scene.world import World

HEIGHTMAP_SUFFIXES = (".png", ".tif", ".tiff", ".pgm", ".bmp", ".jpg", ".jpeg", ".tga", ".webp")
SUFFIXES = (".toml", *MODEL_SUFFIXES, *HEIGHTMAP_SUFFIXES)


def load_scene(path: StrPath, allow: Iterable[StrPath] = ()) -> Scene:
    """Read a scene file, or make a scene that shows a model or a heightmap.

    The files that it names must lie in its own folder tree, or in one of `allow`.
    """
    file = AssetFile.chosen(path, allow)
    suffix = file.path.suffix.lower()
    if suffix not in SUFFIXES:
        raise AssetError(f"{file}: not a scene, a model or a heightmap, whose names end in {', '.join(SUFFIXES)}")
    if suffix == ".toml":
        return read_scene(file)
    return model_scene(file) if suffix in MODEL_SUFFIXES else terrain_scene(file)


class DrawingPath(Protocol):
    """One way to lower a world to the card: everything in a frame but the HUD."""

    def draw(self, painter: Painter, view: View, tick: int) -> None: ...


class Renderer:
    """A loaded scene, which can be drawn on any card of its size. `name` is what errors call the scene.

    Each frame reads the scene's camera, dynamic lights, actors and `building_detail` anew. The rest is fixed.
    """

    def __init__(self, scene: Scene, name: StrPath = "Scene") -> None:
        check_scene(scene, str(name))
        self.scene = scene
        self._name = name
        self._last_framed: tuple[str, Camera] | None = None
        with self._naming(), budget.limited("loading", budget.FOR_LOADING):
            self.world = World(scene)
            self.path: DrawingPath = BakedPath(self.world) if is_baked(self.world) else ClassicPath(self.world)
            self._hud = HudLayer(scene.hud, scene.size)

    def open_card(self, *, threads: int | None = None, record: StrPath | None = None) -> Card:
        """A card of the scene's size. `record` names a trace to write."""
        return Card(*self.scene.size, gamma=1, threads=threads, record=record)

    def camera(self) -> Camera:
        """The scene's camera, with a position and a target whether or not it had them."""
        return next(self._shots(self.scene.animation or Animation()))[0]

    def height(self, x: float, z: float, tick: int | None = None) -> float | None:
        """The Y of the terrain as it is drawn, or None where there is none. Waves count only if there is a tick."""
        return None if self.world.ground is None else self.world.ground.height(x, z, tick)

    def draw(self, card: Card, camera: Camera | None = None, tick: int = 0) -> None:
        """Draw one frame into the back buffer, without swapping."""
        if (card.width, card.height) != tuple(self.scene.size):
            raise UsageError(f"the scene's size is {self.scene.size}, but the card's is {card.width, card.height}")
        with self._naming(), budget.limited("a frame", budget.FOR_A_FRAME):
            view = View.of(self.camera() if camera is None else self._framed(camera), self.scene.size)
            painter = Painter(card)
            self.path.draw(painter, view, tick)
            self._hud.draw(painter)

    def frames(self, card: Card, tick: int = 0) -> Iterator[Frame]:
        """Draw and swap each frame of the scene's animation, or just one if it has none. Time starts at `tick`."""
        for camera, ticks in self._shots(self.scene.animation or Animation(frames=1)):
            self.draw(card, camera, tick + ticks)
            yield card.swap()

    def _shots(self, animation: Animation) -> Iterator[tuple[Camera, int]]:
        camera = self.scene.camera
        if not animation.path:
            camera = self._framed(camera, animation.turntable)
        return shots(camera, animation)

    def _framed(self, camera: Camera, from_all_sides: bool = False) -> Camera:
        """Framing is slow, and should not follow the actors about, so the last result is kept."""
        if camera.position is not None and camera.target is not None:
            return camera
        request = f"{camera!r} {from_all_sides}"
        if self._last_framed is None or self._last_framed[0] != request:
            self._last_framed = request, framed(camera, self.world, from_all_sides=from_all_sides)
        return self._last_framed[1]

    @contextmanager
    def _naming(self) -> Iterator[None]:
        try:
            yield
        except (AssetError, UsageError) as error:
            raise type(error)(f"{self._name}: {error}") from error


def render(scene: Scene | StrPath, *, tick: int = 0, threads: int | None = None) -> Frame:
    """The first frame of a scene, or of the scene file, model or heightmap at a path."""
    renderer = Renderer(scene) if isinstance(scene, Scene) else Renderer(load_scene(scene), scene)
    with renderer.open_card(threads=threads) as card:
        return next(renderer.frames(card, tick))
