from pathlib import Path

import pytest
from compare.logs import write_log


@pytest.fixture
def log(tmp_path, monkeypatch):
    """Writes NAME.jsonl in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    return lambda name, calls, opening=None: write_log(Path(f"{name}.jsonl"), calls, opening)
