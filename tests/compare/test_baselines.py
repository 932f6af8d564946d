"""Baselines, and `glide check`."""

import json
import lzma
import shutil
from pathlib import Path

import pytest
from compare.logs import BLUE, GREEN, GREY, RED, SWAP, box, call, clear, frames, ramps, start

import glide
from glide.compare import Outcome, check, compare
from glide.traces.convert import convert
from hw.frame import widen

VERSION_1 = Path(__file__).parent / "samples/v1.baseline"
VERSION_2 = VERSION_1.with_name("v2.baseline")
ITS_CALLS = [*frames(RED), ramps(), SWAP, box(1, 1, 9, 9, GREY)]


def test_every_version_is_read_and_the_latest_is_written(log, cli):
    trace = log("a", ITS_CALLS)
    assert len(compare(VERSION_1, trace).frames) == 3
    assert compare(VERSION_1, trace)
    assert compare(VERSION_1, VERSION_2)
    cli("check", trace, "--update")
    assert Path("a.jsonl.baseline").read_text() == VERSION_2.read_text()
    shutil.copy(VERSION_1, "a.jsonl.baseline")
    assert check(trace, update=True).outcome is Outcome.PASSED
    assert [one.frame for one in compare(VERSION_1, log("b", ITS_CALLS[:-1])).different] == [2]


def test_what_replay_prints_is_a_baseline(log, cli):
    trace = log("a", ITS_CALLS)
    Path("hashes.jsonl").write_text(cli("replay", trace, "--hashes").stdout)
    assert compare("hashes.jsonl", trace)
    assert compare("hashes.jsonl", VERSION_1)
    changed = compare("hashes.jsonl", log("b", [*frames(GREEN), *ITS_CALLS[2:]]), frames=0)
    assert "Frame 0: the hashes of color and display differ." in str(changed)


def test_a_screenshot_is_held_to_the_hashes(log):
    frame = list(glide.replay(log("a", ITS_CALLS)))[1]
    picture = (widen(frame.color) & [0xF8, 0xFC, 0xF8]).astype("u1")
    assert "widened with zeros" in str(compare(VERSION_1, picture))
    assert "the displayed picture" in str(compare(VERSION_1, frame.display))
    picture[5, 5, 0] ^= 1
    assert not compare(VERSION_1, picture)


def test_a_baseline_as_an_editor_saves_it(log):
    lines = [json.dumps(dict(reversed(json.loads(line).items()))) for line in VERSION_1.read_text().splitlines()]
    Path("saved").write_text("\ufeff" + "\r\n\r\n".join(lines).replace('"frame": 1', '"frame": 1.0'))
    assert compare("saved", log("a", ITS_CALLS))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 3', ":1: the baseline is of version 3"),
        ('"version": 1', '"version": 2, "card": "banshee"', ":1: the card must be one of"),
        ('"frame": 1', '"frame": 0', ":3: frame 0 follows frame 0"),
        ('"color": "', '"color": "x', ":2: not a line of a baseline"),
        ('"color"', '"colour"', "unknown field `colour`"),
        ('{"frame": 1', '<<<<<<< HEAD\n{"frame": 1', "merge conflict"),
        ('{"frame": 1', '{"frame": 1}\n{"frame": 1', "has none of the hashes"),
        ('{"frame": 1', " " * 5000 + '{"frame": 1', "at most 4096 bytes"),
    ],
)
def test_a_bad_baseline_is_named_with_its_line(log, cli, old, new, message):
    Path("bad").write_text(VERSION_1.read_text().replace(old, new))
    run = cli("compare", "bad", log("a", ITS_CALLS))
    assert run.exit_code == 2
    assert message in run.stderr


def test_hashes_allow_no_tolerance(log, cli):
    assert "only hashes" in cli("compare", VERSION_1, log("a", ITS_CALLS), "--tolerance", 1).stderr


def outcomes(run):
    return {Path(one["trace"]).stem: one["outcome"] for one in map(json.loads, run.stdout.splitlines())}


def stored():
    return {path.name: (path.read_text(), path.stat().st_ino) for path in Path().rglob("*.baseline")}


@pytest.mark.parametrize("jobs", [1, 3])
def test_only_update_ever_writes_a_baseline(log, cli, jobs):
    for name, color in ("a", RED), ("deep/b", GREEN), (".hidden/c", BLUE):
        log(name, frames(color))
    run = cli("check", ".", "--json", "--jobs", jobs)
    assert (run.exit_code, outcomes(run), stored()) == (1, {"a": "missing", "b": "missing"}, {})
    run = cli("check", ".", "--json", "--jobs", jobs, "--update")
    assert (run.exit_code, outcomes(run)) == (0, {"a": "created", "b": "created"})
    assert cli("check", ".").exit_code == 0

    before = stored()
    log("a", frames(RED, RED))
    run = cli("check", ".", "--jobs", jobs, "--report", "report")
    assert (run.exit_code, stored()) == (1, before)
    assert "Frame 1: only the trace has it." in run.stdout
    assert [path.parent.name for path in Path("report").glob("*/index.html")] == ["0-a.jsonl"]
    assert outcomes(cli("check", ".", "--json", "--jobs", jobs, "--update")) == {"a": "updated", "b": "passed"}
    assert stored()["b.jsonl.baseline"] == before["b.jsonl.baseline"]


@pytest.mark.parametrize(
    ("calls", "status"),
    [
        ([*frames(GREEN), call("grBufferClear")], 2),
        ([*frames(GREEN), call("grSstScreenWidth") | {"result": 1}], 1),
        ([], 2),
    ],
)
def test_an_unsound_trace_leaves_its_baseline_alone_and_the_others_are_checked(log, cli, calls, status):
    log("a", [clear(RED), SWAP]), log("b", frames(BLUE))
    cli("check", ".", "--update")
    before = stored()
    log("a", calls)
    run = cli("check", ".", "--update", "--json")
    assert (run.exit_code, stored(), outcomes(run)["b"]) == (status, before, "passed")
    assert len(list(Path().iterdir())) == 4


def test_update_mends_a_damaged_baseline(log, cli):
    log("a", frames(RED))
    Path("a.jsonl.baseline").write_text("<<<<<<< HEAD\n")
    assert [cli("check", ".", *options).exit_code for options in ([], ["--update"], [])] == [2, 0, 0]


def test_a_folder_without_traces_cannot_pass(log, cli):
    assert cli("check", ".").exit_code == 2


@pytest.fixture
def suite(log, cli):
    """A folder with one trace that passes. Returns the text of its baseline, which no other colour matches."""
    log("suite/a", frames(RED))
    cli("check", "suite", "--update")
    return Path("suite/a.jsonl.baseline").read_text()


@pytest.mark.parametrize("options", [[], ["--update"]])
def test_a_baseline_whose_trace_is_gone_fails_and_is_kept(suite, cli, options):
    Path("suite/gone.baseline").write_text(suite)
    Path("suite/timings.baseline").write_text("Another tool wrote this.")
    run = cli("check", "suite", "--json", *options)
    assert (run.exit_code, outcomes(run), run.stderr) == (1, {"a": "passed", "gone": "missing"}, "")
    assert Path("suite/gone.baseline").exists()


def test_linked_folders_are_checked_once_and_a_broken_link_is_reported(suite, log, cli):
    log("elsewhere/b", frames(GREEN))
    Path("elsewhere/b.jsonl.baseline").write_text(suite)
    for link, target in ("suite/link", "../elsewhere"), ("elsewhere/loop", "../suite"), ("suite/broken", "nowhere"):
        Path(link).symlink_to(target)
    run = cli("check", "suite", "--json")
    assert outcomes(run) == {"a": "passed", "b": "different", "broken": "broken"}
    assert len(run.stdout.splitlines()) == 3


@pytest.mark.parametrize("name", ["b.gtrace.xz", "B.GTRACE", "b", "b.trace", ".b.gtrace"])
def test_a_trace_is_found_under_any_name(suite, log, cli, name):
    convert(log("b", frames(GREEN)), "b.gtrace")
    data = Path("b.gtrace").read_bytes()
    Path("suite", name).write_bytes(lzma.compress(data) if name.endswith("xz") else data)
    assert cli("check", "suite").exit_code == (0 if name.startswith(".") else 1)
    Path("suite", f"{name}.baseline").write_text(suite)
    assert cli("check", "suite").stdout.endswith("1 passed, 1 different.\n")
    assert cli("check", *Path("suite").iterdir()).stdout.endswith("1 passed, 1 different.\n")


@pytest.mark.parametrize(("stored_aux", "holder"), [(1, "baseline"), (0, "trace")])
def test_an_aux_buffer_that_vanishes_or_appears_is_a_difference(log, stored_aux, holder):
    check(log("a", frames(RED), start(aux=stored_aux)), update=True)
    assert (
        check(log("a", frames(RED), start(aux=1 - stored_aux))).detail
        == f"Frame 0: only the {holder} has the aux buffer."
    )


def test_hashes_of_one_buffer_are_enough_if_every_frame_has_the_same(log, cli):
    lines = [json.loads(line) for line in cli("replay", log("a", frames(RED, GREEN)), "--hashes").stdout.splitlines()]
    colors = [json.dumps({"frame": line["frame"], "color": line["color"]}) for line in lines]
    Path("hashes").write_text("\n".join(colors))
    assert compare("hashes", "a.jsonl")
    Path("hashes").write_text("\n".join([json.dumps(lines[0]), colors[1]]))
    assert [one.frame for one in compare("hashes", "a.jsonl").different] == [1]


def test_a_baseline_of_another_mip_rule_fails_until_it_is_updated(suite):
    Path("suite/a.jsonl.baseline").write_text(suite.replace("dosbox", "footprint"))
    result = check("suite/a.jsonl")
    assert (result.outcome, "is for voodoo1 with mip rule footprint" in result.detail) == (Outcome.DIFFERENT, True)
    assert check("suite/a.jsonl", update=True).outcome is Outcome.UPDATED
    assert Path("suite/a.jsonl.baseline").read_text() == suite


def test_no_baseline_is_created_for_a_trace_whose_logged_result_differs(log):
    trace = log("a", [*frames(RED), call("grSstScreenWidth") | {"result": 1}])
    assert (check(trace, update=True).outcome, stored()) == (Outcome.DIFFERENT, {})
