"""What the lit things of one frame have in common."""

from dataclasses import dataclass, field, replace

from glide.scene.arrays import Floats, floats
from glide.scene.painter import BLENDED, ITERATED, LIT_TEXTURE, OPAQUE, Painter, Pass, Sampler, TableFog
from glide.scene.view import Projected

LEAST_OPAQUE_ALPHA = 254


@dataclass(frozen=True)
class Style:
    """The fog, and a factor on every corner's light. The baked path draws classic things dimmed and unfogged."""

    fog: TableFog | None = None
    gain: float = 1
    _passes: dict[Pass, Pass] = field(default_factory=dict, compare=False, init=False)

    def dimmed(self, rgb: Floats) -> Floats:
        return rgb if self.gain == 1 else floats(rgb * self.gain)

    def draw(self, painter: Painter, state: Pass, projected: Projected) -> None:
        if state not in self._passes:
            self._passes[state] = replace(state, fog=self.fog)
        painter.draw(self._passes[state], projected)


def lit_pass(sampler: Sampler | None, key: int | None = None, alpha: int = 255) -> Pass:
    """Iterated light, times a texture if there is one. Blended or not, it tests and writes depth."""
    return Pass(
        LIT_TEXTURE if sampler else ITERATED,
        samplers=(sampler,) if sampler else (),
        constant=int(alpha) << 24 | 0xFFFFFF,
        blend=OPAQUE if alpha >= LEAST_OPAQUE_ALPHA else BLENDED,
        chroma_key=key,
    )
