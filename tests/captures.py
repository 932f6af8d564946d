"""SpinalVoodoo's files, written from docs/formats/vood.md and not with the project's writer."""

import struct

import numpy as np


def header(version=1, card=0, frame_mib=4, texture_mib=4, tmus=2, records=0):
    return struct.pack("<4s5I20xI16x", b"DOOV", version, card, frame_mib, texture_mib, tmus, records)


def record(kind, address, value=0, repeats=0):
    return struct.pack("<2IB3s3I", 5, 6, kind, b"any", address, value, repeats)


def state_file(pairs, frame=b"", textures=(b"",), draw_offset=0, version=2, size=(640, 480)):
    """`textures` has the memory of each TMU."""
    sizes = len(frame), len(textures[0]), len(textures), len(pairs)
    words = [version, 0, 0, *sizes, 0, 1280, draw_offset, 0, *size, 0, 0]
    return b"VSTA" + np.array([*words, *np.ravel(pairs)], "<u4").tobytes() + frame + b"".join(textures)
