"""Says what a card or a library showed for each probe, and whether it drew each trace as we do."""

import tempfile
import warnings
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from glide.api.constants import VERSIONS
from glide.compare import compare
from glide.compare.table import frame_table
from glide.errors import AssetError, GlideError, GlideWarning, LibraryError
from glide.external.library import WrongVersionError
from glide.external.output import FrameFiles, Message, PlayerOutput, find_entry
from glide.external.player import LibraryPlayer
from glide.files import StrPath
from glide.kit.manifest import RESULTS, TRACES, Entry, file_identity, read_manifest
from glide.kit.probes import PROBES, Probe, probes_for
from glide.kit.probes.probe import Buffers
from glide.text import counted
from hw.cards import CardSpec, MipRule, find_card


class Outcome(StrEnum):
    SAME = "same"  # It showed what softglide shows.
    OTHER = "other"  # It showed another known reading, or other frames of a trace.
    NONE = "none"  # It showed none of the known readings.
    FAILED = "failed"  # It did not run to its end, or the library lacked something.


class Verdict(NamedTuple):
    name: str
    outcome: Outcome
    reading: str | None = None
    detail: str = ""
    library: str | None = None  # What the library said of itself.


def judge_kit(
    folder: StrPath, card: CardSpec | str | None = None, mip_rule: MipRule | str | None = None
) -> Iterator[Verdict]:
    """The verdicts on a kit that has come back. `card` and `mip_rule` override those that it was written for."""
    folder = Path(folder)
    for entry in read_manifest(folder).entries:
        output = PlayerOutput(find_entry(find_entry(folder, RESULTS), entry.key))
        spec = find_card(card, mip_rule, base=CardSpec.from_stored(entry.card))
        try:
            verdict = _judge_entry(folder, entry, output, spec)
        except GlideError as error:
            verdict = Verdict(entry.name, Outcome.FAILED, detail=str(error))
        yield verdict._replace(library=output.about)


def judge_library(
    library: StrPath,
    card: CardSpec | str | None = None,
    mip_rule: MipRule | str | None = None,
    timeout: int | None = None,
) -> Iterator[Verdict]:
    """Run the card's probes on a library. Each is drawn with Glide 2 if it can be, and otherwise with Glide 3."""
    spec, lacking = find_card(card, mip_rule), dict[int, WrongVersionError]()
    with tempfile.TemporaryDirectory(prefix="softglide-") as scratch:
        for usual in probes_for(spec):
            for probe in (type(usual)(api) for api in usual.apis if api not in lacking):
                try:
                    yield _run_probe(probe, probe.write_trace(Path(scratch), spec), library, spec, timeout)
                    break
                except WrongVersionError as error:
                    lacking[probe.api] = error
            else:
                if len(lacking) == len(VERSIONS):
                    raise lacking[2]
                yield Verdict(usual.name, Outcome.FAILED, detail=f"it needs a Glide {usual.api} library")


def judge_probe(probe: Probe, buffers: Buffers, card: CardSpec) -> Verdict:
    if not probe.is_drawn(buffers):
        return Verdict(probe.name, Outcome.FAILED, detail="the frame lacks the green mark that each probe draws")
    shown, own = probe.reading_of(buffers), probe.reading_of(probe.draw_on(card))
    if shown and shown == own:
        return Verdict(probe.name, Outcome.SAME, shown)
    ours = f"softglide: {own or 'this card cannot draw the probe'}"
    if shown:
        return Verdict(probe.name, Outcome.OTHER, shown, ours)
    return Verdict(probe.name, Outcome.NONE, detail=f"none of the known readings. {probe.nearest(buffers)}\n{ours}")


def _run_probe(probe: Probe, trace: Path, library: StrPath, card: CardSpec, timeout: int | None) -> Verdict:
    problems: list[str] = []
    with LibraryPlayer(
        trace,
        library,
        on_difference=lambda call, message: problems.append(message),
        on_note=lambda note: warnings.warn(note, GlideWarning, stacklevel=1),
        timeout=timeout,
        reads_aux=probe.reads_aux,
    ) as player:
        try:
            frames = list(player.frames())
        except LibraryError as error:
            problems.append(str(error))
    if problems:
        detail = "\n".join(problem.removeprefix(f"{trace}: ") for problem in problems)
        return Verdict(probe.name, Outcome.FAILED, detail=detail, library=player.about)
    return judge_probe(probe, Buffers.of(frames[0].color, frames[0].aux), card)._replace(library=player.about)


def _judge_entry(folder: Path, entry: Entry, output: PlayerOutput, card: CardSpec) -> Verdict:
    if not output.exists:
        return Verdict(entry.name, Outcome.FAILED, detail=f"it was not run: {output.folder} has no log")
    logged = list(output.read_on(is_last_time=True))
    differences = [each for each in logged if isinstance(each, Message) and each.is_difference]
    problems = [f"call {each.index}: {each.text}" for each in differences[:1]]
    problems += [f"and {counted(len(differences) - 1, 'more difference')} in the log"] * (len(differences) > 1)
    if not output.has_ended:
        cause = "the run ended. The machine may have frozen"
        problems.append(output.failure(cause, entry.api, "call {}".format, entry.key))
    elif output.identity != entry.identity:
        raise AssetError(f"{output.folder}: these results are of another kit")
    frames = [each for each in logged if isinstance(each, FrameFiles)]
    for file in (file for frame in frames for file in frame.buffers.values()):
        file.check()
    if not entry.is_probe and frames:
        return _judge_trace(find_entry(find_entry(folder, TRACES), entry.trace_name), entry, output, card, problems)
    if problems or not frames:
        return Verdict(entry.name, Outcome.FAILED, detail="\n".join(problems) or "its log names no frame")
    probe = next((each for each in PROBES if each.name == entry.name and each.identity == entry.identity), None)
    if probe is None:
        raise AssetError("this probe is of another version of softglide. Ask the version that wrote the kit")
    return judge_probe(probe, Buffers.of(**{name: file.read() for name, file in frames[0].buffers.items()}), card)


def _judge_trace(trace: Path, entry: Entry, output: PlayerOutput, card: CardSpec, problems: list[str]) -> Verdict:
    if not trace.is_file() or file_identity(trace) != entry.identity:
        raise AssetError(f"{trace}: the trace is missing, or is not the one that the kit was written with")
    comparison = compare(trace, output.folder, card=card, explain=False)
    if comparison.equal and not problems:
        return Verdict(entry.name, Outcome.SAME, detail=counted(len(comparison.frames), "frame"))
    advice = [f"To see why: glide compare {trace} {output.folder}"] * bool(comparison.different)
    lines = [*frame_table(comparison), *comparison.problems, *problems, *advice]
    return Verdict(entry.name, Outcome.OTHER if output.has_ended else Outcome.FAILED, detail="\n".join(lines))
