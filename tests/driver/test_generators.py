"""The build refuses driver source that would not compile as it reads, and says where it is."""

import runpy
from dataclasses import replace
from pathlib import Path

import pytest

from glide.api.table import calls

GENERATORS = Path(__file__).parents[2] / "cext/generate"
STORED = (
    "class State(Struct):\n    a: u32\nclass Layout(Struct):\n    a: u32\nclass Glide(Struct):\n    started: bint\n"
)


@pytest.fixture(scope="module")
def generator():
    return runpy.run_path(str(GENERATORS / "driver.py"))


@pytest.fixture
def read(generator, tmp_path):
    def read_modules(**modules):
        for name, source in modules.items():
            (tmp_path / f"{name}.py").write_text(source)
        return generator["Unit"](sorted(tmp_path.glob("*.py")))

    return read_modules


def test_a_constant_may_be_worked_out_from_others(read):
    unit = read(a="from .b import PAGE\nTWO_PAGES = 2 * PAGE + gr.EXPECT - cards.MAX_TMUS", b="PAGE = 1 << 12")
    assert unit.numbers == {"PAGE": 4096, "TWO_PAGES": 8191}


def test_a_struct_is_declared_after_those_that_it_contains(generator, read):
    unit = read(
        a="class Outer(Struct):\n    inner: array_ptr[Inner] = array(2 + 1)\n    rows: pointer[array_ptr[u8]]",
        b='class Inner(Struct):\n    """Text."""\n    x: f32 = member(stored_as="old", default=0.5)',
    )
    assert list(generator["struct_declarations"](unit)) == [
        "cdef struct Inner:",
        "    f32 x",
        "cdef struct Outer:",
        "    Inner inner[3]",
        "    u8** rows",
    ]
    assert [(member.stored_as, member.default) for member in unit.structs["Inner"]] == [("old", 0.5)]


@pytest.mark.parametrize(
    ("source", "line", "reason"),
    [
        ("PAGE: u32 = 4096", 1, "with no type"),
        ("HALF = 0.5", 1, "`0.5` must be an integer"),
        ("A = 1\nB = len('x')", 2, "must be an integer"),
        ("A = LATER\nLATER = 1", 1, "must be an integer"),
        ("A = gr.NO_SUCH_NAME", 1, "must be an integer"),
        ("A = 1 // 0", 1, "must be an integer"),
        ("A = B = 1", 1, "can hold only imports"),
        ("A = 1\nA += 1", 2, "can hold only imports"),
        ("A = 1\nif A:\n    B = 2", 2, "can hold only imports"),
        ("A = 1\n\nA = 2", 3, "A is already defined at .*module.py:1"),
        ("import math", 1, "an import must read"),
        ("from math import pi", 1, "an import must read"),
        ("from .c import u32 as word", 1, "cannot use `as`"),
        ("def f() -> void: ...", 1, "needs the decorator @native"),
        ("@inline\n@native\ndef f() -> void: ...", 3, "needs the decorator @native"),
        ("@native\ndef f(x) -> void: ...", 2, "need a type"),
        ("@native\ndef f(x: u32): ...", 2, "need a type"),
        ("@native\ndef f(*x: u32) -> void: ...", 2, "only plain parameters"),
        ("class A:\n    x: u32", 1, "must derive from Struct"),
        ("class A(Struct):\n    x: u32\n    def f(self): ...", 3, "can hold only members"),
        ("class A(Struct):\n    x: u32 = 7", 2, "a member's value can only be"),
        ("class A(Struct):\n    x: u32 = array(7)", 2, "a member's value can only be"),
        ("class A(Struct):\n    x: list[u32]", 2, "a member's type must be"),
        ("class A(Struct):\n    x: u32 = member(was='y')", 2, "a member takes only"),
    ],
)
def test_source_outside_the_dialect_is_refused_with_its_place(generator, read, source, line, reason):
    with pytest.raises(generator["DialectError"], match=rf"module\.py:{line}: .*{reason}"):
        read(module=source)


@pytest.mark.parametrize(
    ("member", "reason"),
    [("data: pointer[u8]", r"cannot hold a u8\*"), ('x: u32 = member(stored_as="started")', "already stored as")],
)
def test_a_member_that_a_snapshot_cannot_store_is_refused(generator, read, member, reason):
    with pytest.raises(generator["DialectError"], match=rf"module\.py:7: .*{reason}"):
        generator["stored_structs"](read(module=f"{STORED}    {member}"))


def test_a_call_with_no_handler_is_refused(generator, read):
    with pytest.raises(generator["DialectError"], match="snapshot needs a function snapshot"):
        generator["check_handlers"](read(module=""))


def test_a_glide_3_handler_that_no_call_reaches_is_refused(generator, read):
    names = {call.handler for api in (2, 3) for call in calls(api).values()}
    source = "".join(f"@native\ndef {name}() -> void: ...\n" for name in ("grCullMode3", *names))
    with pytest.raises(generator["DialectError"], match=r"module\.py:2: no call reaches this function"):
        generator["check_handlers"](read(module=source))


@pytest.mark.parametrize("rule", ["", "keep_start", "keep_start(64)", "keep_start(table, size)"])
def test_a_blob_with_no_rule_for_recordings_is_refused(rule):
    read_rule = runpy.run_path(str(GENERATORS / "dispatch.py"))["read_rule"]
    with pytest.raises(ValueError, match="`reads` of grFogTable must"):
        read_rule(replace(calls(2)["grFogTable"], reads=rule))
