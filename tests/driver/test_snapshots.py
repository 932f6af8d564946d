"""A snapshot carries a program on in another driver, whichever version wrote it. A damaged one changes nothing."""

import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from driver import interrupted
from driver.program import Program, outcome_of, record

from glide.api import stream
from glide.api.records import MAX_SLOTS
from glide.driver import BadRecord, Driver, members
from glide.driver.snapshot import decode_driver, encode_driver, join_blobs, split_blobs
from glide.driver.snapshot_version_1 import SETTINGS as VERSION_1_SETTINGS
from hw import Chip
from hw.cards import CARDS, VERSION_1_CARD

SAMPLES = Path(__file__).parent / "samples"


def new_driver(api, card=VERSION_1_CARD):
    return Driver(api, Chip(threads=1, card=card))


def halfway(api, card=VERSION_1_CARD):
    driver = new_driver(api, card)
    driver.run(interrupted.first_half(api))
    return driver


def sample(version, api):
    return zlib.decompress((SAMPLES / f"snapshot-{version}-glide{api}.zlib").read_bytes())


def blobs_of(api, snapshot):
    return split_blobs(api, snapshot[stream.HEADER.size :])


def members_in(api, snapshot):
    return members.members_of(decode_driver(api, blobs_of(api, snapshot)[1]))


def with_members(api, snapshot, stored):
    return join_blobs(api, blobs_of(api, snapshot)[0], encode_driver(api, stored))


def assert_carries_on(api, snapshot, card=VERSION_1_CARD):
    driver = new_driver(api, card)
    driver.restore(snapshot)
    rest = interrupted.second_half(api)
    assert outcome_of(driver, rest) == outcome_of(halfway(api, card), rest)


@pytest.mark.parametrize("api", [2, 3])
@pytest.mark.parametrize("card", CARDS)
def test_a_program_carries_on_from_its_snapshot(api, card):
    assert_carries_on(api, halfway(api, card).snapshot(), card)


@pytest.mark.parametrize("api", [2, 3])
@pytest.mark.parametrize("version", [1, 2])
def test_a_program_carries_on_from_a_stored_snapshot(api, version):
    assert_carries_on(api, sample(version, api))


@pytest.mark.parametrize("api", [2, 3])
def test_a_missing_member_is_zero(api):
    snapshot = halfway(api).snapshot()
    stored = members_in(api, snapshot)
    assert stored.pop("counts.triangles_in") == 1
    assert stored.pop("saved_states.lfb_alpha")[0] == 255
    restored = members_in(api, with_members(api, snapshot, stored))
    assert restored.pop("counts.triangles_in") == 0
    assert not restored.pop("saved_states.lfb_alpha").any()
    np.testing.assert_equal(restored, stored)


def test_a_declared_default_fills_what_a_snapshot_lacks(monkeypatch):
    places = members._places
    monkeypatch.setattr(members, "_places", lambda struct: [place._replace(default=7) for place in places(struct)])
    restored = members.members_of(members.memory_of({"state.flat_color": np.array([1, 2], "<f4")}, []))
    assert (restored["state.flat_color"].tolist(), restored["counts.lines"]) == ([1, 2, 7], 7)


def test_settings_are_matched_by_name(monkeypatch):
    snapshot = halfway(3).snapshot()
    stored, names = members_in(3, snapshot), members.setting_names()
    for name in ("state.settings.words", "saved_states.settings.words"):
        stored[name] = stored[name][..., ::-1, :]
    stored["pending"] = np.array(int(f"{int(stored['pending']):0{len(names)}b}"[::-1], 2), "<u8")
    with monkeypatch.context() as patch:
        patch.setattr("glide.driver.snapshot.setting_names", lambda: names[::-1])
        backwards = with_members(3, snapshot, stored)
    assert_carries_on(3, backwards)


def test_settings_are_still_applied_in_the_order_of_version_1():
    assert tuple(name for name in members.setting_names() if name in VERSION_1_SETTINGS) == VERSION_1_SETTINGS


def test_a_snapshot_with_every_slot_filled_can_be_restored():
    source, program = Program(3), Program(3, opened=False)
    source.driver.run(b"".join(record(3, "grGlideGetState", slot) for slot in range(MAX_SLOTS)))
    program.driver.restore(source.driver.snapshot())
    assert program.driver.saved(MAX_SLOTS - 1) == source.driver.saved(0) is not None


def assert_refused(driver_blob, message):
    program = Program(3)
    before = program.driver.snapshot()
    with pytest.raises(BadRecord, match=message):
        program.driver.restore(join_blobs(3, blobs_of(3, halfway(3).snapshot())[0], driver_blob))
    assert program.driver.snapshot() == before


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        ({"from_the_future": np.zeros((), "<u4")}, "'from_the_future', which this version of the driver lacks"),
        ({"saved_states.flat": np.zeros(1, "<u4")}, "'saved_states.flat', which this version"),
        ({"started": np.zeros((), "<f4")}, "member started has a type or a size"),
        ({"started": np.zeros((), "<u8")}, "member started has a type or a size"),
        ({"started": np.zeros(2, "<u4")}, "member started has a type or a size"),
        ({"state.flat_color": np.zeros(4, "<f4")}, "member state.flat_color has a type or a size"),
        ({"state.settings.words": np.zeros((3, 5), "<u4")}, "does not have one row for each setting"),
        ({"saved_states": np.zeros(2, "<u4"), "saved_states.flat": np.zeros(1, "<u4")}, "has a type or a size"),
        ({"saved_states": np.zeros((), "<u4")}, "saved states are damaged"),
        ({"saved_layouts": np.arange(MAX_SLOTS + 1, dtype="<u4")}, "saved states are damaged"),
    ],
)
def test_a_member_that_does_not_fit_is_refused(stored, message):
    assert_refused(encode_driver(3, stored), message)


def with_header(header, data=b""):
    text = json.dumps(header).encode()
    return struct.pack("<3I", 2, 3, len(text)) + text + data


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "cut short"),
        (struct.pack("<3I", 3, 3, 0), "of version 3, but only 1 and 2"),
        (struct.pack("<3I", 1, 3, 0), "cut short"),
        (struct.pack("<3I", 2, 3, 1 << 31) + b"[" * 100_000, "does not match its header"),
        (with_header([]), "does not match its header"),
        (with_header({"settings": [], "members": {"started": ["O", []]}}, bytes(8)), "does not match its header"),
        (with_header({"settings": [], "members": {"started": ["<u4", [-1]]}}, bytes(4)), "does not match its header"),
        (with_header({"settings": [], "members": {"started": ["<u4", [1 << 70]]}}), "does not match its header"),
        (with_header({"settings": [], "members": {"started": ["<u4", []]}}), "does not match its header"),
        (with_header({"settings": [], "members": {}}, bytes(4)), "longer than its header says"),
        (with_header({"settings": ["grLater"], "members": {}}), "a setting for 'grLater'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_header_is_refused(data, message):
    assert_refused(zlib.compress(data), message)


def test_a_version_1_snapshot_with_part_of_a_slot_is_refused():
    data = zlib.decompress(blobs_of(3, sample(1, 3))[1])
    assert_refused(zlib.compress(data[:-4]), "saved states are damaged")
