"""The passes of vertex-lit objects, and the fog and gain that they share in a frame."""

from dataclasses import dataclass, field, replace

from glide.scene.arrays import Floats, floats
from glide.scene.assets.mesh import MIN_OPAQUE_ALPHA
from glide.scene.geometry.view import Projected
from glide.scene.rendering.passes import BLENDED, ITERATED, LIT_TEXTURE, OPAQUE, Pass, PassDrawer, Sampler, TableFog


@dataclass(frozen=True)
class FrameShading:
    """The fog, and a factor on the light of every vertex. The baked path has a gain below 1 and no fog."""

    fog: TableFog | None = None
    gain: float = 1
    _passes: dict[Pass, Pass] = field(default_factory=dict, compare=False, init=False)

    def dimmed(self, rgb: Floats) -> Floats:
        return rgb if self.gain == 1 else floats(rgb * self.gain)

    def draw(self, drawer: PassDrawer, state: Pass, projected: Projected) -> None:
        if state not in self._passes:
            self._passes[state] = replace(state, fog=self.fog)
        drawer.draw(self._passes[state], projected)


def lit_pass(sampler: Sampler | None, key: int | None = None, alpha: int = 255) -> Pass:
    """Make a pass of iterated light, times a texture if there is one. It tests and writes depth even if it blends."""
    return Pass(
        LIT_TEXTURE if sampler else ITERATED,
        samplers=(sampler,) if sampler else (),
        constant=int(alpha) << 24 | 0xFFFFFF,
        blend=OPAQUE if alpha >= MIN_OPAQUE_ALPHA else BLENDED,
        chroma_key=key,
    )
