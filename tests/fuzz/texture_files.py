"""The three readers of .3df files, Python's and each library's, accept the same files and give the same texture."""

import ctypes
import functools
import random
from pathlib import Path

import numpy as np

from glide.driver.texture_file import _FORMATS, read_3df
from glide.dropin import LIBDIR
from glide.errors import AssetError

FILE = Path("texture.3df")


class Info(ctypes.Structure):
    _fields_ = (
        ("header", ctypes.c_int32 * 6),
        ("table", ctypes.c_uint8 * 1024),
        ("data", ctypes.c_void_p),
        ("mem_required", ctypes.c_uint32),
    )


@functools.cache
def library(api):
    return ctypes.CDLL(LIBDIR / f"libglide{api}x.so")


def by_library(api):
    info = Info()
    if not library(api).gu3dfGetInfo(bytes(FILE), ctypes.byref(info)):
        return None
    texels = np.empty(info.mem_required, np.uint8)
    info.data = texels.ctypes.data
    is_whole = library(api).gu3dfLoad(bytes(FILE), ctypes.byref(info))
    width, height, small, large, aspect, texel_format = info.header
    if api == 3:
        small, large, aspect = 8 - small, 8 - large, 3 - aspect
    header = width, height, small, large, aspect, texel_format, info.mem_required
    return header, (bytes(info.table), texels.tobytes()) if is_whole else None


def by_python():
    try:
        it = read_3df(FILE, header_only=True)
    except AssetError:
        return None
    header = it.width, it.height, it.small_lod, it.large_lod, it.aspect, it.format, it.mem_required
    try:
        it = read_3df(FILE)
    except AssetError:
        return header, None
    return header, ((it.table or b"").ljust(1024, b"\0"), it.data)


def read(data):
    FILE.write_bytes(data)
    assert by_python() == by_library(2) == by_library(3), data[:100]


def seeds():
    choices = random.Random(0)
    for name in _FORMATS:
        for lods, ratio in ("1 4", "1 1"), ("2 16", "8 1"), ("256 256", "1 2"):
            header = f"3df v1.1\n{name}\nlod range: {lods}\naspect ratio: {ratio}\n"
            yield header.encode() + choices.randbytes(1300)
