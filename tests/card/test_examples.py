import runpy
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import glide

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted(path for path in ROOT.glob("examples/*.py") if path.stem != "level_viewer")  # It needs a window.


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_draws_its_picture(tmp_path, monkeypatch, example):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(example))
    picture = np.asarray(Image.open(f"{example.stem}.png"))
    assert len(Image.fromarray(picture).getcolors(1 << 16)) > 200

    # NumPy's sines differ a little between processors, so an example is only close to the sample that it made.
    if (sample := ROOT / "traces" / f"{example.stem}.gtrace").exists():
        *_, recorded = glide.replay(f"{example.stem}.gtrace")
        *_, stored = glide.replay(sample)
        assert np.array_equal(recorded.display, picture)
        assert abs(stored.display - picture.astype(int)).mean() < 1
