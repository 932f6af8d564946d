"""Random arguments for any call, chosen so that most get past the first checks."""

from random import Random

import numpy as np

from glide.api.schema import OUTPUTS, Kind
from glide.api.stream import TexInfo

EDGES = [-1, -(2**31), 2**31 - 1, 255, 256, 1023, 1024, 1025, 2047, 2048, 2049, 65535, 65536]
EDGES += [2**21 - 8, 2**22 - 8, 2**22, 2**24 - 16]
WILD_FLOATS = [np.nan, -np.nan, np.inf, -np.inf, 3e38, -3e38, 1e-45, -0.0, 786432.5, 2047.9, -2048.0, 1e9]


class Arguments(Random):
    def for_call(self, api, call):
        return [self.for_param(api, param) for param in call.params]

    def rarely(self):
        return self.random() < 0.04

    def integer(self):
        usual = [self.randrange(2), self.randrange(4), self.randrange(9), self.randrange(70), 4 * self.randrange(30)]
        return self.choice([*usual, self.choice([*EDGES, self.getrandbits(32)])])

    def below(self, end):
        return self.integer() if self.rarely() else self.randrange(end)

    def floats(self, count):
        wild = self.choice([0, 0, 0.1, 0.5])
        values = [self.choice(WILD_FLOATS) if self.random() < wild else self.uniform(-20, 100) for _ in range(count)]
        return np.array(values, "<f4")

    def blob(self):
        if self.rarely():
            return None
        size = self.choice([self.randrange(130), 112, 512, 1024, 4096, 4096, 2**18])
        pattern = self.choice([self.floats(97).tobytes(), self.randbytes(97), bytes([self.randrange(8)])])
        return (pattern * (size // len(pattern) + 1))[:size]

    def for_param(self, api, param):
        match param.kind:
            case _ if param.enum:
                members = list(param.enum)[: 2 if param.names_tmu else None]
                return self.integer() if self.rarely() else self.choice(members)
            case Kind.F32:
                return float(self.floats(1)[0])
            case Kind.VERTEX:
                return self.floats(15)
            case Kind.VERTICES:
                return self.floats(15 * self.randrange(12))
            case Kind.TEX_INFO | Kind.TEXTURE:
                aspect = self.below(7) if api == 2 else 3 - self.below(7)
                return TexInfo(self.below(9), self.below(9), aspect, self.below(16), self.blob())
            case Kind.WORDS:
                return np.array([self.below(4) for _ in range(self.choice([3, 8, 256]))]).astype("<u4")
            case Kind.POINTERS:
                size = self.choice([8, 121, 132])
                return [self.floats(33).tobytes()[:size] for _ in range(self.randrange(12))]
            case Kind.BYTES | Kind.CURSOR:
                return self.blob()
            case kind if kind in OUTPUTS or kind is Kind.UNUSED:
                return None
            case _:
                return self.integer()
