"""The card that a C program gets, and what its recording says of it."""

from dataclasses import replace

import pytest
from dropin import hosts

from glide.traces import open_trace, replay
from hw.cards import CARDS, MipRule


def output(program, scenario, **settings):
    result = hosts.run(program, scenario, **settings)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    return result.stdout.strip()


def card_of(path):
    with open_trace(path) as trace:
        return trace.card


@pytest.mark.parametrize(
    ("card", "description"),
    [("voodoo1", "2.46 2 4 4"), ("voodoo1-2mb", "2.46 1 2 2"), ("voodoo3", "2.60.00.0415 2 12 2")],
)
def test_a_program_sees_its_card_and_the_recording_names_it(host, tmp_path, card, description):
    trace = tmp_path / "a.gtrace"
    assert output(host("card2"), "describes_the_card", GLIDE_CARD=card, GLIDE_RECORD=trace) == description
    assert card_of(trace) == CARDS[card]
    assert len(list(replay(trace))) == 1  # A replay also checks each recorded answer.


def test_3dfxs_variables_change_the_card_and_the_recording_keeps_them(host, tmp_path):
    trace, variables = tmp_path / "a.gtrace", {"SST_FBIMEM_SIZE": 2, "SST_TMUMEM_SIZE": 1, "SST_GAMMA": 1}
    assert output(host("card2"), "describes_the_card", GLIDE_RECORD=trace, **variables) == "2.46 2 2 1"
    (frame,) = replay(trace)
    assert frame.display[0, 0].tolist() == [132, 130, 132]  # This is grey 128 in RGB565, widened, with no gamma.


@pytest.mark.parametrize(
    ("card", "modes"),
    [
        ("voodoo1", "512x384 640x480 800x600"),
        ("voodoo1-2mb", "512x384 640x480"),
        ("voodoo2-sli", "512x384 640x480 800x600 960x720 856x480 1024x768"),
    ],
)
def test_the_listed_modes_are_those_that_fit_the_card(host, card, modes):
    assert output(host("card3", 3), "lists_its_modes_at_60_hz", GLIDE_CARD=card) == modes


@pytest.mark.parametrize(
    ("card", "more"),
    [("voodoo1", ""), ("voodoo2", "grChromaRangeModeExt grChromaRangeExt grTexChromaModeExt grTexChromaRangeExt ")],
)
def test_only_the_cards_extension_calls_have_an_address(host, card, more):
    assert output(host("card3", 3), "lists_its_extension_calls", GLIDE_CARD=card) == f"{more}grTexDownloadTableExt"


@pytest.mark.parametrize("scenario", ["drops_a_range_of_colors", "stipples"])
def test_an_extension_works_from_c_and_in_the_recording(host, tmp_path, scenario):
    hosts.succeed(host("card3", 3), scenario, GLIDE_CARD="voodoo2", GLIDE_RECORD=tmp_path / "a.jsonl")
    list(replay(tmp_path / "a.jsonl"))  # This raises unless every pixel that the host read is read again.


def test_options_come_before_variables(host, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("GLIDE_CARD", "no such card")
    options = ["--card", "voodoo1-2mb", "--mip-rule", "dosbox", "--record", tmp_path / "a.jsonl"]
    assert cli("run", *options, host("processes"), "three_frames").exit_code == 0
    assert card_of(tmp_path / "a.jsonl") == replace(CARDS["voodoo1-2mb"], mip_rule=MipRule.DOSBOX)


def test_a_bad_variable_is_named_before_the_program_starts(cli, monkeypatch):
    monkeypatch.setenv("GLIDE_MIP_RULE", "sharp")
    result = cli("run", "true")
    assert result.exit_code == 2
    assert "GLIDE_MIP_RULE: the mip rule must be one of footprint, dosbox" in result.stderr


def test_a_program_that_only_asks_for_the_version_leaves_no_recording(host, tmp_path):
    hosts.succeed(host("card2"), "only_asks_for_the_version", GLIDE_RECORD=tmp_path / "a.gtrace")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("card", "resolution", "expected"),
    [
        ("voodoo1", 9, "960 720 2048 4096"),
        ("voodoo2-sli", 12, "1024 768 2048 4096"),
        ("voodoo3", 22, "2048 1536 4096 8192"),
    ],
)
def test_a_lock_reaches_the_last_pixel_of_a_large_screen(host, card, resolution, expected):
    assert output(host("card2"), "stores_to_the_last_pixel", GLIDE_CARD=card, RESOLUTION=resolution) == expected


def test_a_forked_child_gets_all_of_a_full_card(host):
    hosts.succeed(host("card2"), "forks_with_memory_full_of_noise", GLIDE_CARD="voodoo3")
