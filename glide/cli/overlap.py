"""`glide overlap`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from glide.cli._options import Json
from glide.cli._scenes import Allow
from glide.errors import AssetError


def command(
    source: Annotated[Path, typer.Argument(metavar="SCENE", help="A scene (.toml) or a model (.glb, .gltf, .obj).")],
    first: Annotated[list[str], typer.Option(metavar="MATERIAL", help="A name or a pattern; may be repeated.")],
    second: Annotated[list[str], typer.Option(metavar="MATERIAL", help="The same, for the other set.")],
    box: Annotated[
        tuple[float, float, float, float, float, float] | None,
        typer.Option(
            metavar="X Y Z X Y Z",
            help="Count only triangles whose centres lie between two corners: a scene's units, or a model's metres.",
        ),
    ] = None,
    allow: Allow = None,
    as_json: Json = False,
) -> None:
    """Count the triangles that two sets of materials share, to the millimetre.

    This tells whether a stand-in mesh merely repeats a full one. A triangle without a match does not prove that
    geometry is missing, since another triangulation or rounding has none either.
    """
    from glide.scene import Model, Scene, load_mesh, load_scene, overlap

    if source.suffix.lower() == ".toml":
        scene = load_scene(source, allow or ())
    else:
        scene = Scene(units_per_metre=1, models=[Model(load_mesh(source, allow or ()))])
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
