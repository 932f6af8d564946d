import math
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from glide.cli._options import PATH, allow_option, card_option, filter_option, mip_rule_option, threads_option
from glide.cli._scene_options import scene_options
from glide.cli._terminal import progress, warn
from glide.errors import UsageError
from glide.files import refuse_overwriting, write_bytes

if TYPE_CHECKING:
    from glide import Card, Frame
    from glide.scene import Renderer

_FOLDER = "/"


@click.command
@click.argument(
    "source", type=PATH, metavar="SCENE", help="A scene (.toml), a model (.glb, .gltf, .obj) or a heightmap."
)
@click.option(
    "--out",
    "-o",
    "name",
    required=True,
    metavar="OUT",
    help="A .png, a folder for numbered PNGs, an animation, a trace, or a .toml for the scene itself.",
)
@click.option("--turntable", is_flag=True, help="Circle the camera once about its target.")
@click.option("--frames", type=click.IntRange(1), metavar="N", help="The length of an animation.")
@scene_options
@click.option("--debug-foliage", is_flag=True, help="Draw a baked scene's tree walls cyan and its trees magenta.")
@card_option
@mip_rule_option
@filter_option
@allow_option
@threads_option
def command(
    source: Path,
    name: str,
    turntable: bool,
    frames: int | None,
    changes: dict[str, Any],
    debug_foliage: bool,
    card: str | None,
    mip_rule: str | None,
    filtered: bool,
    allow: tuple[Path, ...],
    threads: int | None,
) -> None:
    """Draw a scene, a model or a heightmap."""
    from glide import animation
    from glide.scene import Renderer, load_scene, write_scene
    from glide.scene.assets.files import AssetFile
    from glide.scene.description.documents import saved_notice
    from glide.scene.description.tables import MAX_FRAMES_FROM_FILE

    out, ending = Path(name), _ending_of(name, turntable or (frames or 1) > 1, filtered)
    if ending == ".toml" and (card or mip_rule):
        raise UsageError(f"{out}: a scene file names no card and no mip rule. Give those when you draw it")
    file = AssetFile.chosen(source, allow)
    scene = load_scene(file, changes=changes)
    if (
        scene.animation
        and scene.animation.frames > MAX_FRAMES_FROM_FILE
        and not (frames or ending in (".png", ".toml"))
    ):
        raise UsageError(
            f"{source}: animation.frames: a scene file alone may ask for {MAX_FRAMES_FROM_FILE:,} frames. "
            f"If you mean to wait for them all, add --frames {scene.animation.frames}"
        )
    renderer = Renderer(scene, source)
    if turntable or frames or ending in animation.EXTENSIONS:
        _animate(renderer, turntable, frames)
    if debug_foliage:
        _mark_foliage(renderer, source)
    inputs = list(set(file.folders.found))
    refuse_overwriting(out, *inputs)
    if ending == ".toml":
        renderer.camera()  # This finds a camera that the models lack.
        if outside := write_scene(scene, out):
            warn(saved_notice(out, outside))
        return
    with renderer.open_card(card=card, mip_rule=mip_rule, threads=threads) as opened:
        _draw(renderer, opened, out, ending, filtered, inputs)


def _ending_of(name: str, is_animated: bool, filtered: bool) -> str:
    """The ending that says what to write. A folder has a final slash, or no suffix, or exists already."""
    from glide import animation
    from glide.traces import EXTENSIONS

    endings = (".png", *animation.EXTENSIONS, *EXTENSIONS, ".toml")
    ending = next((ending for ending in endings if name.lower().endswith(ending)), None)
    if ending is None and (name.endswith(("/", "\\")) or not Path(name).suffix or Path(name).is_dir()):
        return _FOLDER
    if ending is None:
        raise UsageError(f"{name}: the output must be a folder, or its name must end in one of {', '.join(endings)}")
    if ending == ".png" and is_animated:
        raise UsageError(f"{name}: a .png holds one frame. For more, name a folder, an animation or a trace")
    if filtered and ending in (*EXTENSIONS, ".toml"):
        raise UsageError(f"{name}: --filter is for pictures and animations, and this file holds neither")
    return ending


def _draw(renderer: "Renderer", card: "Card", out: Path, ending: str, filtered: bool, inputs: list[Path]) -> None:
    from glide import animation
    from glide.traces.pictures import FrameFolder, encode_frame

    if ending == ".png":
        write_bytes(out, encode_frame(renderer.frame(card), filtered=filtered))
        return
    with closing(_frames(renderer, card)) as drawn:
        if ending == _FOLDER:
            with FrameFolder(out, card.spec, on_notice=warn, filtered=filtered, inputs=inputs) as folder:
                for number, frame in enumerate(drawn):
                    folder.add(number, frame)
        elif renderer.scene.animation and ending in animation.EXTENSIONS:
            with animation.AnimationWriter(out, renderer.scene.animation.rate) as writer:
                for frame in drawn:
                    writer.add(frame.picture(filter=filtered))
        else:
            with card.record(out, title=Path(renderer.name).name, live=False):
                for _ in drawn:
                    pass


def _mark_foliage(renderer: "Renderer", source: Path) -> None:
    from glide.scene import Baked

    if not renderer.is_baked:
        raise UsageError(f"{source}: --debug-foliage needs a scene with baked materials")
    renderer.scene.baked = renderer.scene.baked or Baked()
    renderer.scene.baked.debug_foliage = True


def _animate(renderer: "Renderer", turntable: bool, frames: int | None) -> None:
    """A scene that has no `[animation]` plays its longest clip once or, if it has no clips, gets a turntable."""
    from glide.scene import Animation
    from glide.scene.description.tables import MAX_FRAMES, MAX_FRAMES_FROM_FILE

    scene, seconds = renderer.scene, renderer.world.longest_clip_seconds()
    if frames is not None and frames > MAX_FRAMES:
        raise UsageError(f"--frames: animation.frames may be at most {MAX_FRAMES:,}, not {frames:,}")
    if scene.animation is None:
        scene.animation = Animation(turntable=frames != 1 and not seconds)
        if seconds:
            scene.animation.frames = math.ceil(min(round(seconds * scene.animation.rate, 3), MAX_FRAMES_FROM_FILE)) or 1
    if turntable:
        scene.animation.turntable, scene.animation.path = True, []
    if frames is not None:
        scene.animation.frames = frames


def _frames(renderer: "Renderer", card: "Card") -> Generator["Frame", None, None]:
    count = renderer.frame_count
    with progress("Rendering") as update:
        for number, frame in enumerate(renderer.frames(card), 1):
            yield frame
            update(number / count, f"frame {number} of {count}")
