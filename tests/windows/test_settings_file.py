import sys
from pathlib import Path

import pytest

from glide.dropin.windows.settings_file import apply_settings
from glide.errors import UsageError


def applied(folder, text, encoding="utf-8", **environment):
    (folder / "softglide.ini").write_bytes(text.encode(encoding))
    apply_settings(folder / "softglide.ini", environment, str)
    return environment


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_notepad_saves_it_sets_variables_and_paths_start_at_its_folder(tmp_path, encoding):
    text = '[softglide]\r\n; a note\r\n\r\nglide_card = voodoo2\r\nGLIDE_RECORD="été #1.gtrace" \r\nSST_GAMMA=1.3'
    expected = {"GLIDE_CARD": "voodoo2", "GLIDE_RECORD": str(tmp_path / "été #1.gtrace"), "SST_GAMMA": "1.3"}
    assert applied(tmp_path, text, encoding) == expected


def test_the_environment_comes_first(tmp_path):
    assert applied(tmp_path, "GLIDE_CARD=voodoo2", GLIDE_CARD="voodoo3") == {"GLIDE_CARD": "voodoo3"}


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("\nvoodoo2", "utf-8", r"ini:2: expected NAME=VALUE"),
        ("card=voodoo2", "utf-8", r"ini:1: there is no setting card\. Did you mean GLIDE_CARD\?"),
        ("GLIDE_RECORD=été.gtrace", "cp1252", "Save it again as UTF-8"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, encoding, message):
    with pytest.raises(UsageError, match=message):
        applied(tmp_path, text, encoding)


@pytest.mark.skipif(sys.platform != "linux", reason="is about a Linux device")
def test_under_wine_a_windows_path_leads_to_its_drive(tmp_path, monkeypatch):
    from glide.dropin.windows.wine import linux_path

    (tmp_path / "dosdevices").mkdir()
    (tmp_path / "dosdevices/c:").symlink_to(tmp_path)
    monkeypatch.setenv("WINEPREFIX", str(tmp_path))
    assert Path(linux_path(r"C:\Games\a.gtrace")) == tmp_path / "Games/a.gtrace"
    assert linux_path(r"traces\a.gtrace") == "traces/a.gtrace"
    with pytest.raises(UsageError, match="Wine has no drive Q:"):
        linux_path(r"Q:\a.gtrace")
