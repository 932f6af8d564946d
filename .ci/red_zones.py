"""red_zones.py TREE: in a copy of the checkout, put red zones inside the chip's large allocations.

AddressSanitizer guards only the ends of an allocation. Without these it would miss a read of the next texture in the
cache's pool, and a pointer that runs from one array of a batch or a parcel into the next.
"""

import re
import sys
from pathlib import Path

NATIVE = Path(__file__).parents[1] / "cext"

DECLARATIONS = """
cdef extern from "<sanitizer/asan_interface.h>" nogil:
    void forbid "__asan_poison_memory_region"(const void*, size_t)
    void allow "__asan_unpoison_memory_region"(const void*, size_t)
"""

# A zone follows each array of these structures.
STRUCTURES = {"pixels/batch.pxd": "Batch", "chip/bands.pxd": "Painter", "chip/parcel.pxd": "Parcel"}

# Statements to put before the line that holds some text.
INSERTIONS = {
    "chip/texture_cache.pxd": {
        "cache.used_words = 0": "forbid(cache.pool, 4 * min(cache.used_words, POOL_WORDS))",
        "cache.used_words += words": "cache.used_words += 512 + (words & 1)",
        "texture.key, texture.parcels_needed": "forbid(texture.table, 4 * texture.capacity + 4); "
        "allow(texture.table, 4 * words)",
    },
    "chip/device.pyx": {
        "from chip.parcel cimport": "from chip.bands cimport guard_Painter; from chip.parcel cimport guard_Parcel; "
        "from pixels.batch cimport guard_Batch",
        "reset_registers(&chip.registers)": "guard_chip(chip)",
        # What is left of the slack is one quad's dead lanes.
        "return <char*>block +": "forbid(block, size + 2 * CACHE_LINE); "
        "allow(<char*>block + (-<size_t>block & (CACHE_LINE - 1)), size + 6)",
    },
}

GUARD_CHIP = """
cdef void guard_chip(Chip* chip):
    for n in range(chip.tmus):
        forbid(chip.texture_cache[n].pool, 4 * POOL_WORDS)
    for n in range(<int>RING_PARCELS):
        guard_Parcel(&chip.scheduler.ring[n])
    for n in range(chip.scheduler.threads):
        guard_Painter(&chip.scheduler.painters[n])
        guard_Batch(&chip.scheduler.painters[n].batch)
"""


def with_zones(source: str, structure: str) -> str:
    (members,) = re.findall(rf"^cdef struct {structure}:\n((?: .*\n|\n)+)", source, re.MULTILINE)
    array = re.compile(r"^    \S+ (\w+)\[.*\n", re.MULTILINE)
    source = source.replace(members, array.sub(r"\g<0>    long long after_\1[16]\n", members))
    guards = "".join(f"    forbid(it.after_{name}, 128)\n" for name in array.findall(members))
    guard = f"cdef inline void guard_{structure}({structure}* it) noexcept nogil:\n{guards}"
    return f"{source}{DECLARATIONS}\n{guard}"


def with_insertions(source: str, insertions: dict[str, str]) -> str:
    for text, statements in insertions.items():
        source, count = re.subn(rf"^( *){re.escape(text)}", rf"\1{statements}\n\g<0>", source, flags=re.MULTILINE)
        if count != 1:
            sys.exit(f"{__file__}: {count} lines start with {text!r}, where there was one")
    return source + DECLARATIONS


if __name__ == "__main__":
    changed = {name: with_zones((NATIVE / name).read_text(), structure) for name, structure in STRUCTURES.items()}
    changed |= {name: with_insertions((NATIVE / name).read_text(), lines) for name, lines in INSERTIONS.items()}
    changed["chip/device.pyx"] += GUARD_CHIP
    for name, source in changed.items():
        copy = Path(sys.argv[1], "cext", name)
        if copy.read_text() != source:  # An untouched file rebuilds nothing.
            copy.write_text(source)
