"""`glide render`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from glide.cli._options import Threads
from glide.cli._scenes import Allow
from glide.cli._terminal import progress
from glide.errors import UsageError
from glide.files import atomic_write, refuse_overwriting

if TYPE_CHECKING:
    from glide import Card, Frame
    from glide.scene import Renderer, Scene


def command(
    source: Annotated[
        Path, typer.Argument(metavar="SCENE", help="A scene (.toml), a model (.glb, .gltf, .obj) or a heightmap.")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="OUT", help="A .png, an animation or a trace.")],
    turntable: Annotated[bool, typer.Option("--turntable", help="Circle the camera once about its target.")] = False,
    frames: Annotated[int | None, typer.Option(min=1, metavar="N", help="The length of an animation.")] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="One of the card's screen sizes.")] = None,
    tick: Annotated[int, typer.Option(min=0, max=1 << 31, metavar="T", help="The time, at 18.2 ticks a second.")] = 0,
    debug_foliage: Annotated[
        bool, typer.Option("--debug-foliage", help="Draw a baked scene's tree walls cyan and its trees magenta.")
    ] = False,
    allow: Allow = None,
    threads: Threads = None,
) -> None:
    """Draw a scene, a model or a heightmap, as a picture, an animation or a trace."""
    from glide import animation
    from glide.scene import Renderer, load_scene
    from glide.scene.assets import AssetFile
    from glide.traces import EXTENSIONS

    name, endings = out.name.lower(), (".png", *animation.EXTENSIONS, *EXTENSIONS)
    if not name.endswith(endings):
        raise UsageError(f"{out}: the output's name must end in one of {', '.join(endings)}")
    if name.endswith(".png") and (turntable or (frames or 1) > 1):
        raise UsageError(f"{out}: a .png holds one frame. For more, name an animation or a trace")

    file = AssetFile.chosen(source, allow or ())
    scene = load_scene(file)
    if size is not None:
        scene.size = _parse_size(size)
    if turntable or frames or animation.is_animation(out):
        _animate(scene, turntable, frames)
    renderer = Renderer(scene, source)
    if debug_foliage:
        _mark_foliage(renderer, source)
    refuse_overwriting(out, *set(file.folders.found))

    with renderer.open_card(threads=threads) as card:
        if name.endswith(".png"):
            frame = next(renderer.frames(card, tick))
            with atomic_write(out) as picture:
                frame.image().save(picture, "PNG")
        elif scene.animation and animation.is_animation(out):
            with animation.AnimationWriter(out, scene.animation.rate) as film:
                for frame in _frames(renderer, card, tick):
                    film.add(frame)
        else:
            with card.record(out, title=source.name, live=False):
                for _ in _frames(renderer, card, tick):
                    pass


def _parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,5})[xX](\d{1,5})", text.strip())
    if not match:
        raise UsageError(f"--size must be a width and a height such as 800x600, not {text!r}")
    return int(match[1]), int(match[2])


def _mark_foliage(renderer: "Renderer", source: Path) -> None:
    from glide.scene import Baked
    from glide.scene.baked.path import BakedPath

    if not isinstance(renderer.path, BakedPath):
        raise UsageError(f"{source}: --debug-foliage needs a scene with baked materials")
    renderer.scene.baked = renderer.scene.baked or Baked()
    renderer.scene.baked.debug_foliage = True


def _animate(scene: "Scene", turntable: bool, frames: int | None) -> None:
    """A scene that has no animation of its own gets a turntable."""
    from glide.scene import Animation

    scene.animation = scene.animation or Animation(turntable=frames != 1)
    if turntable:
        scene.animation.turntable, scene.animation.path = True, []
    if frames is not None:
        scene.animation.frames = frames


def _frames(renderer: "Renderer", card: "Card", tick: int) -> Iterator["Frame"]:
    count = renderer.scene.animation.frames if renderer.scene.animation else 1
    with progress("Rendering") as update:
        for number, frame in enumerate(renderer.frames(card, tick), 1):
            yield frame
            update(number / count, f"frame {number} of {count}")
