import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from glide.cli._options import PATH, allow_option, threads_option
from glide.cli._terminal import progress
from glide.errors import UsageError
from glide.files import atomic_write, refuse_overwriting

if TYPE_CHECKING:
    from glide import Card, Frame
    from glide.scene import Renderer, Scene

_MOST_FRAMES_UNASKED = 1800


@click.command
@click.argument(
    "source", type=PATH, metavar="SCENE", help="A scene (.toml), a model (.glb, .gltf, .obj) or a heightmap."
)
@click.option("--out", "-o", type=PATH, required=True, metavar="OUT", help="A .png, an animation or a trace.")
@click.option("--turntable", is_flag=True, help="Circle the camera once about its target.")
@click.option("--frames", type=click.IntRange(1), metavar="N", help="The length of an animation.")
@click.option("--size", metavar="WxH", help="One of the card's screen sizes.")
@click.option(
    "--tick", type=click.IntRange(0, 1 << 31), default=0, metavar="T", help="The time, at 18.2 ticks a second."
)
@click.option("--debug-foliage", is_flag=True, help="Draw a baked scene's tree walls cyan and its trees magenta.")
@allow_option
@threads_option
def command(
    source: Path,
    out: Path,
    turntable: bool,
    frames: int | None,
    size: str | None,
    tick: int,
    debug_foliage: bool,
    allow: tuple[Path, ...],
    threads: int | None,
) -> None:
    """Draw a scene, a model or a heightmap."""
    from glide import animation
    from glide.scene import Renderer, load_scene
    from glide.scene.assets import AssetFile
    from glide.traces import EXTENSIONS

    name, endings = out.name.lower(), (".png", *animation.EXTENSIONS, *EXTENSIONS)
    if not name.endswith(endings):
        raise UsageError(f"{out}: the output's name must end in one of {', '.join(endings)}")
    if name.endswith(".png") and (turntable or (frames or 1) > 1):
        raise UsageError(f"{out}: a .png holds one frame. For more, name an animation or a trace")

    file = AssetFile.chosen(source, allow)
    scene = load_scene(file)
    if size is not None:
        scene.size = _parse_size(size)
    if scene.animation and scene.animation.frames > _MOST_FRAMES_UNASKED and not (frames or name.endswith(".png")):
        raise UsageError(
            f"{source}: animation.frames: a scene file alone may ask for {_MOST_FRAMES_UNASKED:,} frames. "
            f"If you mean to wait for them all, add --frames {scene.animation.frames}"
        )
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
