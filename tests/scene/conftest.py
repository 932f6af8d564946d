import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scene.staging import patches

QUAD_OBJ = """\
mtllib quad.mtl
v 0 0 0
v 1 0 0
v 1 1 0
v 0 1 0
vt 0 0
vt 1 0
vt 1 1
vt 0 1
usemtl paint
f 1/1 2/2 3/3 4/4
"""


@pytest.fixture
def folder(tmp_path):
    """A folder with scene.toml and its assets: quad.obj, quad.mtl, tile.png and hills.png."""
    folder = tmp_path / "scène one"
    folder.mkdir()
    shutil.copy(Path(__file__).parent / "samples/version1.toml", folder / "scene.toml")
    (folder / "quad.obj").write_text(QUAD_OBJ)
    (folder / "quad.mtl").write_text("newmtl paint\nKd 0.8 0.8 0.8\nmap_Kd tile.png\n")
    patches(0)[0].save(folder / "tile.png")
    north, east = np.indices((17, 17))
    Image.fromarray((128 + 100 * np.sin(east / 3) * np.cos(north / 4)).astype(np.uint8)).save(folder / "hills.png")
    return folder
