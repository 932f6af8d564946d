"""Downloads for the textures of a snapshot.

A snapshot holds only bytes, but a wrapper must be told each texture's size and format. So a texture is downloaded just
before the first call that samples it, which is when those become known.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from glide.api import constants as gr
from glide.api.records import PACKED_NCC_START
from glide.api.schema import Call
from glide.api.stream import Bytes, TexInfo
from glide.driver import Driver
from glide.driver.members import Members
from glide.external.mirror import Mirror
from glide.external.protocol import Directive
from glide.external.records import arguments_of, call_record, directive, whole_ncc_table
from hw import Chip
from hw import registers as reg
from hw.model import texels
from hw.model.state import RegisterFile

_SQUARE, _SMALLEST_LEVEL = gr.Aspect.ASPECT_1x1, gr.Lod.LOD_1
_BLOCK_BYTES = 2 * 256 * 256


def tex_info(api: int, small: int, large: int, aspect: int, texel_format: int) -> TexInfo:
    """Takes Glide 2's numbers for the levels and the aspect ratio. As Glide 3 mirrors them, it also converts back."""
    if api == 2:
        return TexInfo(small, large, aspect, texel_format)
    return TexInfo(_SMALLEST_LEVEL - small, _SMALLEST_LEVEL - large, _SQUARE - aspect, texel_format)


class TextureLoader:
    """Copies texels to the mirror, from a chip that follows the trace."""

    def __init__(self, mirror: Mirror, chip: Chip) -> None:
        self._mirror, self._chip = mirror, chip
        self._seen: set[bytes] = set()
        self._memory = self._missing = np.zeros((0, 0), np.uint8)
        self._is_up_to_date = False

    def forget_memory(self) -> None:
        """Make each byte of the mirror's texture memory wrong, since another library's may hold anything."""
        mirror = self._mirror.chip
        self._memory = self._chip.snapshot().texture_memory
        mirror.restore(replace(mirror.snapshot(), texture_memory=~self._memory))

    def note_downloads(self) -> None:
        self._is_up_to_date = False

    def load_for(self, call: Call, record: Bytes) -> None:
        if (key := bytes(record)) in self._seen:
            return
        self._seen.add(key)
        args = arguments_of(call, record)
        if call.name == "grTexSource":
            self.load_source(*args)
        elif call.name == "grSstConfigPipeline" or args[-1]:
            self.load_everything()

    def load_source(self, tmu: int, address: int, mask: int, info: TexInfo) -> None:
        """Load the texture that grTexSource would sample, unless the mirror has it."""
        if not self._mirror.try_record(call_record(self._mirror.api, "grTexSource", tmu, address, mask, info)):
            return
        small, large, *_ = tex_info(self._mirror.api, *info[:4])
        addresses, is_stored = self._addresses(self._mirror.chip, tmu, small, large)
        if self._lacks(tmu, addresses[is_stored]):
            self._download(tmu, address, mask, info, addresses, is_stored)

    def load_everything(self) -> None:
        """Load all memory, as large textures. This serves where calls do not say what is read."""
        size, card = self._mirror.driver.texture_memory[0], self._chip.card
        info = tex_info(self._mirror.api, 0, 0, _SQUARE, gr.TextureFormat.RGB_565)
        for tmu in range(card.tmus):
            origin = tmu * self._tmu_distance()
            for start in range(0, size, _BLOCK_BYTES):
                address = max(min(start, size - _BLOCK_BYTES), 0)
                addresses = (origin + address + np.arange(_BLOCK_BYTES)) % card.texture_bytes
                if self._lacks(tmu, addresses):
                    self._download(tmu, address, gr.LevelMask.BOTH, info, addresses, np.ones(_BLOCK_BYTES, bool))

    def rebuild_manager(self, manager: Members, driver: Driver) -> None:
        """Allocate and load the guTex manager's textures again, in their order."""
        mirror = self._mirror
        for handle in range(min(int(manager["count"]), len(manager["mipmaps.valid"])) if mirror.api == 2 else 0):
            if info := driver.mipmap_info(handle):
                self._rebuild_managed(handle, info)
        handles, mode = manager["multipass_handles"].tolist(), int(manager["multipass_mode"])
        if mirror.api == 2 and (any(handles) or mode):
            mirror.call("guMPTexCombineFunction", mode)
            for which, handle in enumerate(handles):
                mirror.call("guMPTexSource", which, handle)

    def _rebuild_managed(self, handle: int, record: dict[str, int | bytes]) -> None:
        info = {name: value for name, value in record.items() if isinstance(value, int)}
        names = "tmu odd_even_mask width height format mipmap_mode lod_min lod_max aspect_ratio"
        names += " s_clamp_mode t_clamp_mode minfilter_mode magfilter_mode"
        bias = reg.T_LOD.decode(reg.T_LOD.encode(bias=info["lod_bias"]))["bias"]
        # The driver adds an eighth, and then rounds toward zero.
        self._mirror.call(
            "guTexAllocateMemory", *(info[name] for name in names.split()), (bias - (bias < 0)) / 4, info["trilinear"]
        )
        self._mirror.keep(directive(Directive.NAME_TEXTURE, handle))
        tmu = RegisterFile(np.zeros(256, np.uint32), self._chip.card.features)
        shape = reg.T_LOD.decode(info["tLOD"]) | {"odd": info["odd_even_mask"] == gr.LevelMask.ODD}
        tmu.store(reg.T_LOD.offset, reg.T_LOD.encode(**shape))
        tmu.store(reg.TEXTURE_MODE.offset, info["tTextureMode"])
        origin = info["tmu"] * self._tmu_distance()
        tmu.store(reg.TEX_BASE.offset, (origin + info["tmu_base_address"]) % 2**32 >> 3)
        addresses, _ = self._level_addresses(tmu, info["lod_min"], info["lod_max"])
        table = whole_ncc_table(bytes(record["ncc_table"])[PACKED_NCC_START:])
        self._mirror.call("guTexDownloadMipMap", handle, self._row(self._memory, info["tmu"])[addresses].data, table)

    def _tmu_distance(self) -> int:
        """How far TMU 1's address 0 lies from TMU 0's, in a memory that they share."""
        (size, is_unified), card = self._mirror.driver.texture_memory, self._chip.card
        return size if card.texture_memories < card.tmus and not is_unified else 0

    def _addresses(self, chip: Chip, tmu: int, small: int, large: int) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        registers = RegisterFile(chip.state["tmu"][tmu].copy(), chip.card.features)
        shape = reg.T_LOD.decode(registers[reg.T_LOD].word) | {"multibase": 0}
        registers.store(reg.T_LOD.offset, reg.T_LOD.encode(**shape))
        return self._level_addresses(registers, small, large)

    def _level_addresses(self, tmu: RegisterFile, small: int, large: int) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """For each byte of a chain as a program gives it: where it lies, and whether its level is stored at all."""
        levels = texels.levels(tmu)[large : small + 1]
        sizes = [level.width * level.height * texels.texel_bytes(tmu) for level in levels]
        runs = [np.arange(level.start, level.start + size) for level, size in zip(levels, sizes, strict=True)]
        addresses = np.concatenate([np.arange(0), *runs]) % self._chip.card.texture_bytes
        return addresses, np.repeat(np.array([level.stored for level in levels], bool), sizes)

    def _lacks(self, tmu: int, addresses: NDArray[np.intp]) -> bool:
        """A byte that the mirror once had right stays so, since both cards get the same downloads."""
        if self._missing.size and not self._row(self._missing, tmu)[addresses].any():
            return False
        self._refresh()
        return bool(self._row(self._missing, tmu)[addresses].any())

    def _refresh(self) -> None:
        if not self._is_up_to_date:
            self._memory = self._chip.snapshot().texture_memory
            self._missing = self._memory ^ self._mirror.chip.snapshot().texture_memory
            self._is_up_to_date = True

    def _download(
        self, tmu: int, address: int, mask: int, info: TexInfo, addresses: NDArray[np.intp], stored: NDArray[np.bool_]
    ) -> None:
        data = self._row(self._memory, tmu)[addresses].tobytes()
        self._mirror.call("grTexDownloadMipMap", tmu, address, mask, info._replace(data=data))
        self._row(self._missing, tmu)[addresses[stored]] = 0

    @staticmethod
    def _row(memories: NDArray[np.uint8], tmu: int) -> NDArray[np.uint8]:
        row: NDArray[np.uint8] = memories[tmu % len(memories)]
        return row
