import json
from pathlib import Path

import click

from glide.cli._options import PATH, allow_option, json_option
from glide.errors import AssetError


@click.command
@click.argument("source", type=PATH, metavar="SCENE", help="A scene (.toml) or a model (.glb, .gltf, .obj).")
@click.option("--first", multiple=True, required=True, metavar="MATERIAL", help="A name or a pattern; may be repeated.")
@click.option("--second", multiple=True, required=True, metavar="MATERIAL", help="The same, for the other set.")
@click.option(
    "--box",
    type=float,
    nargs=6,
    metavar="X Y Z X Y Z",
    help="Count only triangles whose centres lie between two corners: a scene's units, or a model's metres.",
)
@allow_option
@json_option
def command(
    source: Path,
    first: tuple[str, ...],
    second: tuple[str, ...],
    box: tuple[float, float, float, float, float, float] | None,
    allow: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Count the triangles that two sets of materials share.

    This tells whether a low-detail mesh only repeats a full one, to the millimetre. A triangle without a match does
    not prove that geometry is missing: the same surface may be split into other triangles.
    """
    from glide.scene import Model, Scene, load_mesh, load_scene, overlap

    if source.suffix.lower() == ".toml":
        scene = load_scene(source, allow)
    else:
        scene = Scene(units_per_metre=1, models=[Model(load_mesh(source, allow))])
    try:
        report = overlap(scene, first, second, box)
    except AssetError as error:
        raise AssetError(f"{source}: {error}") from error
    if as_json:
        print(json.dumps(report._asdict()))
        return
    print(f"first:  {report.first:,} distinct triangles, {report.only_first:,} of them not in the second")
    print(f"second: {report.second:,} distinct triangles, {report.only_second:,} of them not in the first")
    print(f"shared: {report.shared:,}")
