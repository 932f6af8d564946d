from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from glide.cli._options import PATH, allow_option, card_option, filter_option, mip_rule_option, threads_option
from glide.cli._terminal import progress
from glide.errors import UsageError
from glide.files import refuse_overwriting, write_bytes
from glide.text import parse_size

if TYPE_CHECKING:
    from glide import Card, Frame
    from glide.scene import Renderer, Scene

_MAX_FRAMES_FROM_FILE = 1800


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
@card_option
@mip_rule_option
@filter_option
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
    card: str | None,
    mip_rule: str | None,
    filtered: bool,
    allow: tuple[Path, ...],
    threads: int | None,
) -> None:
    """Draw a scene, a model or a heightmap."""
    from glide import animation
    from glide.scene import Renderer, load_scene
    from glide.scene.assets.files import AssetFile
    from glide.traces import EXTENSIONS
    from glide.traces.pictures import encode_frame

    name, endings = out.name.lower(), (".png", *animation.EXTENSIONS, *EXTENSIONS)
    if not name.endswith(endings):
        raise UsageError(f"{out}: the output's name must end in one of {', '.join(endings)}")
    if name.endswith(".png") and (turntable or (frames or 1) > 1):
        raise UsageError(f"{out}: a .png holds one frame. For more, name an animation or a trace")
    if filtered and name.endswith(EXTENSIONS):
        raise UsageError(f"{out}: --filter is for pictures and animations, and a trace holds neither")

    file = AssetFile.chosen(source, allow)
    scene = load_scene(file)
    if size is not None:
        scene.size = parse_size("--size", size)
    if scene.animation and scene.animation.frames > _MAX_FRAMES_FROM_FILE and not (frames or name.endswith(".png")):
        raise UsageError(
            f"{source}: animation.frames: a scene file alone may ask for {_MAX_FRAMES_FROM_FILE:,} frames. "
            f"If you mean to wait for them all, add --frames {scene.animation.frames}"
        )
    if turntable or frames or animation.is_animation(out):
        _animate(scene, turntable, frames)
    renderer = Renderer(scene, source)
    if debug_foliage:
        _mark_foliage(renderer, source)
    refuse_overwriting(out, *set(file.folders.found))

    with renderer.open_card(card=card, mip_rule=mip_rule, threads=threads) as opened:
        if name.endswith(".png"):
            write_bytes(out, encode_frame(next(renderer.frames(opened, tick)), filtered=filtered))
            return
        with closing(_frames(renderer, opened, tick)) as drawn:
            if scene.animation and animation.is_animation(out):
                with animation.AnimationWriter(out, scene.animation.rate) as writer:
                    for frame in drawn:
                        writer.add(frame.picture(filter=filtered))
            else:
                with opened.record(out, title=source.name, live=False):
                    for _ in drawn:
                        pass


def _mark_foliage(renderer: "Renderer", source: Path) -> None:
    from glide.scene import Baked

    if not renderer.is_baked:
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


def _frames(renderer: "Renderer", card: "Card", tick: int) -> Generator["Frame", None, None]:
    count = renderer.scene.animation.frames if renderer.scene.animation else 1
    with progress("Rendering") as update:
        for number, frame in enumerate(renderer.frames(card, tick), 1):
            yield frame
            update(number / count, f"frame {number} of {count}")
