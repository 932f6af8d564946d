"""The API table against the reference page, and against the opcodes that traces have stored."""

import json
import re
from pathlib import Path

import pytest

from glide.api import constants
from glide.api.schema import Linkage
from glide.api.table import calls, calls_by_opcode

ABI = (Path(__file__).parents[2] / "docs/reference/abi.md").read_text()


def section(number):
    return re.search(rf"^#+ {re.escape(number)} .*?(?=^#)", ABI, re.M | re.S)[0]


def documented_functions(api):
    """How many parameters each has, from its stdcall size."""
    listed = re.findall(r"^\| `(\w+)@(\d+)`", section("4.1") + section("4.3" if api == 2 else "4.4"), re.M)
    differing = re.findall(r"^\| `(\w+)` \| `@(\d+)`.*\| `@(\d+)`", section("4.2"), re.M)
    return {name: int(size) // 4 for name, size in listed + [(row[0], row[api - 1]) for row in differing]}


@pytest.mark.parametrize("api", constants.VERSIONS)
def test_the_table_has_every_documented_function_and_no_other(api):
    optional = set(re.findall(r"`(\w+)`", section("5."))) if api == 3 else set()
    functions = [call for call in calls(api).values() if call.linkage is not Linkage.NONE]
    assert {call.name: len(call.params) for call in functions if call.name not in optional} == documented_functions(api)


@pytest.mark.parametrize("api", constants.VERSIONS)
def test_the_constants_have_their_documented_values(api):
    known = constants.c_constants(api)
    rows = re.findall(r"^\|[^|]*\| `(GR_\w*)` \|(.*)\|$", section("2.1") + section("2.3" if api == 2 else "2.4"), re.M)
    checked = 0
    for prefix, names in rows:
        for aliases, value in re.findall(r"((?:`\w+` = )*`\w+`) \**(0x[\dA-F]+|\d+)\b(?! …)", names.split("; G3")[0]):
            for name in re.findall(r"\w+", aliases):
                if not name.startswith("RESERVED"):
                    assert known[name if name.startswith("GR_") else prefix + name] == int(value, 0), name
                    checked += 1
    assert checked > 240


@pytest.mark.parametrize("api", constants.VERSIONS)
def test_no_opcode_has_changed_since_traces_first_stored_it(api):
    stored = json.loads((Path(__file__).parent / "samples/opcodes.json").read_text())
    streamed = [call for call in calls(api).values() if not call.host_only]
    assert len(calls_by_opcode(api)) == len(streamed)
    assert {call.name: call.opcode for call in streamed}.items() <= stored.items()


@pytest.mark.parametrize(
    ("enum", "value", "spelled"),
    [
        (constants.FogMode, 0x102, "GR_FOG_WITH_TABLE | GR_FOG_MULT2"),
        (constants.Lod, 0, "GR_LOD_256"),
        (constants.Lod3, 0, "GR_LOD_LOG2_1"),
        (constants.Aspect3, -3, "GR_ASPECT_LOG2_1x8"),
        (constants.Compare, 99, "99"),
    ],
)
def test_a_value_is_spelled_as_in_c(enum, value, spelled):
    assert constants.spell(enum, value) == spelled
