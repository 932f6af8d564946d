"""Writes a kit: the player for Windows 98, a script for each probe or trace, and one batch file."""

import shutil
import warnings
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import msgspec

from glide.errors import GlideWarning, UsageError
from glide.external.build import player_path
from glide.external.player import open_calls
from glide.external.protocol import DEFAULT_TIMEOUT, LOG_NAME
from glide.external.script import Script
from glide.files import StrPath, open_binary, reporting_write_errors
from glide.inspect.cursor import refuse_pipe
from glide.kit.manifest import MANIFEST, MAX_ENTRIES, RESULTS, SCRIPTS, TRACES, Entry, Manifest, file_identity
from glide.kit.probes import Probe, probes_for
from glide.kit.probes.canvas import SIDE
from glide.progress import Progress, ignore_progress
from glide.testbench import draft_folder
from glide.traces import ReplayedFrame
from hw import Chip
from hw.cards import CardSpec, MipRule, find_card

BATCH_FILE = "RUN.BAT"
_MAX_SCRIPT_BYTES = (2 << 30) - 1  # A larger file is unsafe on a FAT disk.

_README = f"""This folder asks a 3dfx card, or an emulator of one, to draw some test pictures.
It needs Windows 98 or later, a Pentium, and the card's Glide driver. It
installs nothing, and writes only inside this folder.

1. Copy the folder to the hard disk.
2. Close other programs, and double-click {BATCH_FILE}. The screen may go blank for
   a moment for each test. A test that crashes or hangs is stopped, and the
   next one starts.
3. Send the whole folder back, with the names of the card and of its driver.
   If the machine froze, restart it and send the folder as it is.

To test a wrapper, first copy its glide2x.dll and glide3x.dll into this folder.

On a machine with softglide, "glide verdict FOLDER" says what the card showed.
"""


def write_kit(
    folder: StrPath,
    traces: Sequence[StrPath] = (),
    *,
    card: CardSpec | str | None = None,
    mip_rule: MipRule | str | None = None,
    on_progress: Progress = ignore_progress,
) -> int:
    """Fill a new or empty folder with these traces, or else with the card's probes. Returns how many there are."""
    if len(traces) > MAX_ENTRIES:
        raise UsageError(f"a kit holds {MAX_ENTRIES:,} traces at most, not {len(traces):,}")
    sources: Sequence[StrPath | Probe] = traces or probes_for(find_card(card, mip_rule))
    with reporting_write_errors(folder), draft_folder(Path(folder), MANIFEST) as draft:
        for name in SCRIPTS, TRACES, RESULTS:
            (draft / name).mkdir()
        entries = []
        for number, source in enumerate(sources, 1):
            on_progress((number - 1) / len(sources), source.name if isinstance(source, Probe) else Path(source).name)
            entries.append(_add(draft, number, source, card, mip_rule))
        for api in {entry.api for entry in entries}:
            shutil.copy(player_path("i686-windows", api), draft / f"PLAYER{api}.EXE")
        (draft / BATCH_FILE).write_text(_batch_file(entries), "ascii", newline="\r\n")
        (draft / "README.TXT").write_text(_README, "ascii", newline="\r\n")
        (draft / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(Manifest(entries=entries))) + b"\n")
    return len(entries)


def _add(
    draft: Path, number: int, source: StrPath | Probe, card: CardSpec | str | None, mip_rule: MipRule | str | None
) -> Entry:
    probe = source if isinstance(source, Probe) else None
    path = source.write_trace(draft, find_card(card, mip_rule)) if isinstance(source, Probe) else Path(source)
    refuse_pipe(path)
    trace, spec = open_calls(path, card, mip_rule)
    with trace, Chip(card=spec) as chip:
        name = probe.name if probe else path.name.encode(errors="replace").decode()
        identity = probe.identity if probe else file_identity(path)
        key = f"{'P' if probe else 'T'}{number:02}"
        entry = Entry(key, name, 2 if trace.api == 2 else 3, spec.to_stored(), identity)
        region = (SIDE, SIDE) if probe else None
        script = Script(trace, chip, reads_aux=not probe or probe.reads_aux, region=region, identity=identity)
        with closing(script):
            _write_script(script, draft / SCRIPTS / entry.script_name, trace.name)
        for note in script.notes():
            warnings.warn(note, GlideWarning, stacklevel=3)
    (shutil.move if probe else shutil.copyfile)(path, draft / TRACES / entry.trace_name)
    return entry


def _write_script(script: Script, path: Path, name: str) -> None:
    has_frames = False
    with open_binary(path, "wb") as file:
        for part in script.parts():
            if isinstance(part, ReplayedFrame):
                has_frames = True
            elif file.write(part) and file.tell() > _MAX_SCRIPT_BYTES:
                raise UsageError(f"{name}: its calls take more than 2 GiB. Cut out some frames with glide trim")
    if not has_frames:
        raise UsageError(f"{name}: it draws nothing, so there is nothing to ask a card")


def _batch_file(entries: Sequence[Entry]) -> str:
    """It keeps to what Windows 98's COMMAND.COM knows. No user's text is in it."""
    lines = ["@ECHO OFF", f"IF NOT EXIST {MANIFEST} GOTO ELSEWHERE", "SET FX_GLIDE_NO_SPLASH=1"]
    lines.append("REM An earlier run's results must not pass for those of this one.")
    for entry in entries:
        for pattern in LOG_NAME.upper(), "*.RAW":
            lines.append(f"IF EXIST {RESULTS}\\{entry.key}\\{pattern} DEL {RESULTS}\\{entry.key}\\{pattern}")
    for number, entry in enumerate(entries, 1):
        arguments = f"glide{entry.api}x.dll {SCRIPTS}\\{entry.script_name} {RESULTS}\\{entry.key} {DEFAULT_TIMEOUT}"
        lines += [f"ECHO Test {number} of {len(entries)}", f"PLAYER{entry.api}.EXE {arguments}"]
    lines += ["ECHO Done. Please send this whole folder back.", "GOTO END"]
    lines += [":ELSEWHERE", f"ECHO Change to the folder of {BATCH_FILE}, and run it again.", ":END", ""]
    return "\n".join(lines)
