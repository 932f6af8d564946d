"""What the server tells the page, held against the cursor and the plain model."""

import numpy as np
import pytest
from compare.logs import BLUE, GREEN, RED, SWAP, box, box_in_halves, call, clear, frames, start, write_log
from inspector import hunt
from inspector.hunt import FLOOR_CALL, STRAY_CALL, write_hunt
from PIL import Image

from glide.inspect import TraceCursor, moment, summarize
from glide.inspect.triangles import vertices_at
from glide.inspector import frame_table, scan_bookmarks
from glide.inspector.overdraw import overdraw
from glide.inspector.shapes import RASTER, SHAPE, Raster
from glide.traces import replay
from glide.traces.convert import convert
from hw import ACCESS, Chip
from hw import registers as reg
from hw.cards import CARDS
from hw.model.coverage import cover


def converted(path, suffix):
    if suffix != path.suffix:
        convert(path, path.with_suffix(suffix))
    return path.with_suffix(suffix)


@pytest.fixture
def faulty(tmp_path):
    return write_hunt(tmp_path / "faulty.jsonl")


@pytest.fixture
def good(tmp_path):
    return write_hunt(tmp_path / "good.jsonl", faulty=False)


def headings(frame):
    return [group["title"] for group in frame["groups"]]


@pytest.mark.parametrize("suffix", [".jsonl", ".gtrace", ".vood"])
def test_the_picture_and_overdraw_after_each_draw_are_the_cursors(inspect, faulty, suffix):
    path = converted(faulty, suffix)
    ask = inspect(path)
    frame = ask("frame", frame=2)
    assert headings(frame) == ["Clear", "Untextured", "4x4 P8", "Swap"]
    indices, starts = ask.array(frame["indices"], "<f8"), ask.array(frame["shapeStarts"], "<u4")
    for index in [*indices[np.diff(starts) > 0].astype(int)[::-1].tolist(), int(indices[-1])]:
        expected = moment(path, index)
        assert (ask.pixels(frame=2, call=index) == expected.picture.color).all()
        assert (ask.pixels(frame=2, call=index, buffer="aux") == expected.picture.aux).all()
        assert (ask.pixels(frame=2, call=index, buffer="overdraw") == expected.overdraw).all()


@pytest.mark.parametrize("card", CARDS)
def test_every_question_has_an_answer_on_every_card(inspect, faulty, card):
    ask, place = inspect(faulty, card=card), {"frame": 2, "call": FLOOR_CALL}
    assert ask.pixels(**place)[190, 250] == hunt.RED_WORD
    assert ask.pixels(**place, buffer="overdraw")[190, 250] == 2
    assert ask("call", **place)["a"]["name"] == "grDrawPolygonVertexList"
    assert ask("last-write", frame=2, x=250, y=190) == place
    assert STRAY_CALL in [one["setBy"]["call"] for one in ask("state", **place)["a"]["values"] if one["was"]]

    textures = ask("textures", **place)
    texture, memories = textures["tmus"][0], textures["memories"]
    assert [level["width"] for level in texture["levels"]] == [4, 2, 1]
    assert ask.array(texture["levels"][0]["colors"], "u1").tolist() == [255, 0, 0, 255] * 16
    assert ask.array(texture["table"]["colors"], "u1").reshape(256, 4)[[5, 6], :3].tolist() == [[255, 0, 0], [0, 0, 6]]
    assert [memory["bytes"] for memory in memories] == [CARDS[card].texture_bytes] * CARDS[card].texture_memories
    assert [region["kind"] for region in memories[0]["regions"]] == ["sampled", "current"]


def test_the_memory_map_shows_a_download_once_it_has_been_made(inspect, faulty):
    ask = inspect(faulty)
    for index, expected in (6, []), (7, [hunt.TEXTURE_ADDRESS]):
        regions = ask("textures", call=index)["memories"][0]["regions"]
        assert [region["ranges"][0][0] for region in regions if region["kind"] == "downloaded"][:1] == expected


@pytest.mark.parametrize("origin", [0, 1])
def test_outlines_are_in_the_pictures_coordinates(inspect, tmp_path, origin):
    region = call("grLfbWriteRegion", 1, 30, 40, 0, 4, 2, 8, "A" * 22 + "==")
    calls = [call("grSstOrigin", origin), *box_in_halves(10, 20, 5, 7, RED), call("grClipWindow", 1, 2, 9, 12), clear()]
    ask = inspect(write_log(tmp_path / "a.jsonl", [*calls, call("grSstOrigin", 0), region, SWAP]))
    first, _, fill, store = ask.array(ask("frame")["outlines"], "<f4").reshape(-1, 3, 2)[-4:].tolist()
    rows = (lambda *ys: [256 - y for y in ys]) if origin else (lambda *ys: list(ys))
    assert sorted(first) == sorted(map(list, zip([10, 15, 15], rows(20, 20, 27), strict=True)))
    assert fill[:2] == [[1, *rows(2)], [9, *rows(12)]]
    assert store[:2] == [[30, 40], [34, 42]]


def test_only_pixels_that_no_colour_has_reached_are_dimmed(inspect, tmp_path):
    masked = [call("grColorMask", 0, 0), clear(), box(0, 0, 50, 50, RED), call("grColorMask", 1, 0)]
    calls = [*masked, box(10, 20, 5, 7, RED), call("grClipWindow", 1, 2, 9, 12), clear(), SWAP]
    ask, expected = inspect(write_log(tmp_path / "a.jsonl", [SWAP, *calls])), np.ones((256, 512), bool)
    expected[20:27, 10:15] = expected[2:12, 1:9] = False
    assert (ask.array(ask("scene", frame=1, dim="true")["a"]["dimmed"], bool) == expected.ravel()).all()


@pytest.mark.parametrize("card", ["voodoo1", "voodoo3"])
def test_vertices_are_what_the_chip_holds_after_any_writes(card):
    random = np.random.default_rng(1)
    accesses = np.zeros(600, ACCESS)
    accesses["kind"] = random.choice([0, 1, 3], 600, p=[0.96, 0.02, 0.02])
    offsets, chips = random.integers(0, 10, 600) * 4, random.choice([0, reg.TO_FBI, reg.TO_TMU0], 600)
    accesses["address"] = np.where(offsets, offsets + random.choice([0, reg.FLOAT_TWIN], 600), 4) + chips
    floats = (random.normal(0, 2000, 600) * random.choice([1, 1e9, 1e14, np.inf], 600)).astype(np.float32)
    accesses["value"] = np.where(random.random(600) < 0.2, random.integers(0, 1 << 32, 600), floats.view(np.uint32))
    with Chip(card=card, threads=1) as chip:
        found = vertices_at(accesses, np.arange(600), chip.state["vertices"], chip.card)
        for position in range(600):
            assert found[position].tolist() == chip.state["vertices"].tolist()
            chip.play(accesses[position : position + 1])


def test_overdraw_follows_the_models_coverage(monkeypatch):
    monkeypatch.setattr("glide.inspect.triangles._SPANS_AT_ONCE", 500)
    random = np.random.default_rng(2)
    settings = [(clips, flips) for clips in (False, True) for flips in (False, True)]
    rasters = [Raster(5, 50, 3, 30, clips, flips, 43, True, True, False, 2) for clips, flips in settings]
    shapes, expected = np.zeros(300, SHAPE), np.zeros((48, 64), int)
    shapes["state"], shapes["numbers"] = random.integers(0, 4, 300), random.integers(-40, 160, (300, 6)) * 8
    for shape in shapes:
        (x, y), (clips, flips) = cover(shape["numbers"].tolist()).pixels(slice(None)), settings[shape["state"]]
        row, in_window = 43 - y if flips else y, (x >= 5) & (x < 50) & (y >= 3) & (y < 30)
        shown = (x >= 0) & (x < 64) & (row >= 0) & (row < 48) & (in_window | (not clips))
        expected[row[shown], x[shown]] += 1
    assert (overdraw(shapes, np.array(rasters, RASTER), 64, 48) == expected).all()


def test_calls_that_change_nothing_and_culled_draws_do_not_split_a_group(inspect, tmp_path):
    drawn, culled = box(0, 0, 9, 9, RED), box(9, 0, -9, 9, RED)
    same, other = call("grCullMode", 1), call("grColorMask", 0, 0)
    calls = [SWAP, same, drawn, same, culled, same, drawn, other, culled, drawn, SWAP]
    groups = inspect(write_log(tmp_path / "a.jsonl", calls))("frame", frame=1)["groups"]
    assert [(group["first"], group["traits"]) for group in groups] == [(0, []), (6, ["color masked"]), (9, [])]


@pytest.mark.parametrize(
    ("text", "rows"), [("always DEPTH", [5]), ("grcolorcombine", [2, 4]), ("p8 0x1000", [6]), ("no such", [])]
)
def test_search_finds_calls_by_their_text_and_draws_by_their_group(inspect, faulty, text, rows):
    ask = inspect(faulty)
    found = ask.array(ask("search", frame=2, text=text)["rows"], "<u4").tolist()
    assert found == rows


def test_ignored_calls_and_wrong_logged_results_are_marked(inspect, tmp_path):
    wrong = call("grSstScreenWidth") | {"result": 1}
    ask = inspect(write_log(tmp_path / "a.jsonl", [call("grCullMode", 77), wrong, SWAP]))
    assert [notice[:2] for notice in ask("frame")["notices"]] == [[4, "ignored"], [5, "mismatch"]]
    assert ask.array(ask("search", text="ignored")["rows"], "<u4").tolist() == [4]


@pytest.mark.parametrize("suffix", [".jsonl", ".gtrace", ".vood"])
def test_the_timeline_has_each_frames_cost_and_thumbnail(inspect, faulty, suffix, monkeypatch):
    monkeypatch.setattr(scan_bookmarks, "FIRST_INTERVAL_SECONDS", 0)
    path = converted(faulty, suffix)
    ask = inspect(path)
    timeline = ask.timeline()
    counts = [(one.calls, one.triangles, one.pixels_covered, one.texture_bytes) for one in summarize(path).frames]
    assert sorted(timeline["costs"]) == [[frame, *one] for frame, one in enumerate(counts)]
    assert (timeline["frameCount"], timeline["problems"]) == (4, [])
    thumbnails = [ask.client.get(f"/thumbnails/{frame}").data for frame in range(4)]
    assert thumbnails[1] == thumbnails[3] != thumbnails[2]
    assert [ask.pixels(frame=frame)[190, 250] for frame in (3, 2)] == [hunt.GREEN_WORD, hunt.RED_WORD]
    assert "no frame 4" in ask("frame", frame=4)["error"]


def test_a_damaged_trace_has_its_good_frames_and_the_calls_before_the_fault(inspect, tmp_path):
    ask = inspect(write_log(tmp_path / "a.jsonl", [*frames(RED), clear(GREEN), "{broken", *frames(BLUE)]))
    timeline, last = ask.timeline(), ask("frame", frame=1)
    assert timeline["frameCount"] == 2
    assert timeline["problems"] == [last["problem"]]
    assert "a.jsonl:9" in last["problem"]
    assert [ask.pixels(frame=frame)[0, 0] for frame in (1, 0)] == [hunt.GREEN_WORD, hunt.RED_WORD]
    assert ask("pixel", frame=1)["a"]["touches"][0]["call"] == 6


def test_a_frame_past_the_limit_is_listed_in_part_and_says_so(inspect, tmp_path, monkeypatch):
    monkeypatch.setattr(frame_table, "MAX_ROWS", 5)
    monkeypatch.setattr(frame_table, "_CALLS_AT_ONCE", 5)
    ask = inspect(write_log(tmp_path / "a.jsonl", [clear(RED), clear(GREEN), SWAP]))
    assert "its first 5 rows" in ask("frame")["problem"]


@pytest.mark.parametrize(("suffix", "saved"), [(".jsonl", "frame.gtrace"), (".vood", "frame.vood.xz")])
def test_a_saved_frame_stands_alone(inspect, faulty, suffix, saved):
    path = faulty.with_name(saved)
    path.write_bytes(inspect(converted(faulty, suffix)).client.get("/api/save?frame=2").data)
    assert [frame.hashes for frame in replay(path)] == [list(replay(faulty))[2].hashes]


def test_sides_stay_in_step_past_extra_state_calls_and_a_missing_draw(inspect, tmp_path):
    one, two, three = (box(20 * number, 0, 9, 9, RED) for number in range(3))
    a = write_log(tmp_path / "a.jsonl", [one, two, three, clear(), SWAP])
    b = write_log(tmp_path / "b.jsonl", [call("grCullMode", 0), call("grCullMode", 0), one, three, clear(), SWAP])
    ask = inspect(a, b)
    assert [ask("in-step", call=index)["b"] for index in range(4, 9)] == [6, 6, 7, 8, 9]
    assert [ask("in-step", side="b", call=index)["a"] for index in range(6, 10)] == [4, 6, 7, 8]


def test_a_trace_stays_in_step_with_its_register_trace(inspect, faulty):
    ask = inspect(faulty, converted(faulty, ".vood"))
    assert ask.timeline()["different"] == []
    for index in range(STRAY_CALL - 5, FLOOR_CALL + 3):
        assert ask("scene", frame=2, call=index)["difference"]["equal"]


def test_with_an_offset_places_have_the_first_sides_frame_numbers(inspect, good, faulty):
    ask = inspect(good, faulty, offset=1)
    assert ask.timeline()["different"] == [3, 4]
    found = ask("divergence", frame=3)
    places = [(place["side"], place["frame"], place["call"]) for place in found["draws"]]
    assert places == [("a", 3, FLOOR_CALL + hunt.CALLS_PER_FRAME), ("b", 3, FLOOR_CALL)]
    assert found["pixel"] == [200, 160]
    assert (ask("scene", frame=0)["b"], ask("scene", frame=4)["a"]) == (None, None)
    assert ask("divergence", frame=4)["problem"] == "only B has it"


def test_a_folder_or_a_picture_can_be_the_second_side(inspect, cli, good, faulty, tmp_path):
    cli("replay", good, "--out", tmp_path / "frames")
    Image.fromarray(list(replay(good))[2].display).save(tmp_path / "frame_2.png")
    for other in "frames", "frame_2.png":
        ask = inspect(faulty, tmp_path / other)
        assert ask.timeline()["different"] == [2]
        assert ask("scene", frame=2)["difference"]["pixels"] == 100 * 60
        assert [place["call"] for place in ask("divergence", frame=2)["draws"]] == [FLOOR_CALL]


def test_a_wrong_logged_result_keeps_equal_frames_from_passing(inspect, tmp_path):
    a, b = (
        write_log(tmp_path / f"{width}.jsonl", [call("grSstScreenWidth") | {"result": width}, *frames(RED)])
        for width in (512, 1)
    )
    assert "logged result differs" in inspect(a, b).timeline()["problems"][0]


def test_a_trace_that_never_opens_a_screen_lists_its_calls(inspect, tmp_path):
    path = write_log(tmp_path / "a.jsonl", [], opening=start()[:2])
    ask = inspect(path)
    assert ask.timeline()["frameCount"] == 1
    assert ask("rows", count=9)["texts"] == ["grGlideInit", "grSstSelect(board=0)"]
    with TraceCursor(path) as cursor:
        assert ask.pixels().shape[::-1] == cursor.chip.size
