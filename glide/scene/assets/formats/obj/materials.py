"""Reading MTL files, and finding in them the materials that an OBJ file uses."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from glide.errors import AssetError, GlideWarning
from glide.scene.assets.files import AssetFile
from glide.scene.assets.formats.obj.maps import MapStatement
from glide.scene.assets.formats.obj.text import find_file, lines_of, number_of, shown, spellings, without_comment
from glide.scene.assets.material import BLACK, WHITE, Map, Material
from glide.scene.assets.srgb import color_bytes
from glide.scene.assets.texture_animation import TextureAnimation
from glide.scene.assets.undrawn import report_undrawn

MAX_STATEMENTS = 1_000_000

_NO_MATERIAL = {b"", b"(null)", b"None"}
_DEFAULT_GREY = 204, 204, 204
# Beside a texture, exporters write black or their default grey, by which their own pictures are not darkened.
_NO_TINT = {(level,) * 3 for level in (0, 150, 163, 204, 255)}
_XYZ_TO_RGB = np.array([(3.2406, -1.5372, -0.4986), (-0.9689, 1.8758, 0.0415), (0.0557, -0.2040, 1.0570)])
_MIN_BLENDED_SHARE = 0.25  # Of the texels that show. A cut-out has fewer translucent ones, along its edges.

_READ = {b"kd", b"ke", b"d", b"tr", b"illum", b"map_kd", b"map_ke", b"map_d", b"norm"}
_INVISIBLE = {b"ka", b"ns", b"ni", b"sharpness", b"map_aat", b"pr", b"pcr", b"aniso", b"anisor", b"km"}
_UNDRAWN_UNLESS_ZERO = {b"ks": "highlights", b"pm": "metal", b"ps": "sheen", b"pc": "clear coats"}
_UNDRAWN = {
    b"map_ks": "highlights",
    b"map_ns": "highlights",
    b"bump": "bump maps",
    b"map_bump": "bump maps",
    b"disp": "displacement",
    b"refl": "reflections",
    b"map_refl": "reflections",
    b"decal": "decals",
}


class _Definition:
    """The statements of one material, by their keywords in lower case."""

    def __init__(self, file: AssetFile) -> None:
        self.file = file
        self.statements: dict[bytes, tuple[int, bytes]] = {}
        self.undrawn: list[str] = []

    def material(self, name: str) -> Material:
        texture, color, glow = self._map("map_Kd"), self._color("Kd"), self._map("map_Ke")
        if b"map_kd" in self.statements and (color == BLACK or (texture and color in _NO_TINT)):
            color = None
        elif texture is None:
            color = color or _DEFAULT_GREY
        material = Material(name, color, texture, "mask" if texture else "opaque", self._alpha())
        if self._numbers("illum") == [0]:
            material = replace(material, emissive=True, brightness=255)
        elif glow or b"map_ke" not in self.statements:
            emission = self._color("Ke") or BLACK
            material = replace(material, emission=WHITE if glow and emission == BLACK else emission, emission_map=glow)
        self.undrawn += self._undrawn_statements()
        masked = self._with_mask(replace(material, normal_map=self._map("norm")))
        if texture and (animation := TextureAnimation.of(texture.picture)):
            if masked.texture == texture:
                return replace(masked, texture=replace(texture, animation=animation))
            self.undrawn.append("the animation of a texture that has a map_d")
        return masked

    def _text(self, keyword: str) -> bytes:
        return self.statements.get(keyword.lower().encode(), (0, b""))[1]

    def _error(self, keyword: str, cause: object) -> AssetError:
        return AssetError(f"{self.file}: line {self.statements[keyword.lower().encode()][0]}: {keyword}: {cause}")

    def _numbers(self, keyword: str) -> list[float]:
        words = [word for word in without_comment(self._text(keyword)).lower().split() if word != b"xyz"]
        if words[:1] == [b"spectral"]:
            self.undrawn.append("colours that are given as spectra")
            return []
        if words[:1] == [b"-halo"]:
            self.undrawn.append("halos")
            words = words[1:]
        try:
            numbers = [number_of(word) for word in words[:3]]
        except ValueError as error:
            raise self._error(keyword, error) from error
        if not all(map(math.isfinite, numbers)):
            raise self._error(keyword, "a number is not finite")
        return numbers

    def _color(self, keyword: str) -> tuple[int, int, int] | None:
        if not (numbers := self._numbers(keyword)):
            return None
        color = np.clip(numbers + numbers[:1] * (3 - len(numbers)), -1e9, 1e9)
        return color_bytes(_XYZ_TO_RGB @ color if self._text(keyword).lower().startswith(b"xyz") else color)

    def _alpha(self) -> int:
        # Some exporters write `Tr 1` for an opaque material.
        opacities = self._numbers("d") or [1 - clear for clear in self._numbers("Tr") if clear < 1] or [1]
        return round(255 * min(max(opacities[0], 0), 1))

    def _map(self, keyword: str) -> Map | None:
        statement = MapStatement.parse(self._text(keyword))
        try:
            if any(statement.pair(b"t", (0, 0))):
                self.undrawn.append("the turbulence of maps")
            return statement.read(self.file, keyword)
        except ValueError as error:
            raise self._error(keyword, error) from error

    def _with_mask(self, material: Material) -> Material:
        texture, statement = material.texture, MapStatement.parse(self._text("map_d"))
        if (mask := self._map("map_d")) is None:
            return material
        if texture and texture.transform != mask.transform and {b"s", b"o"} & statement.options.keys():
            self.undrawn.append("a scale or an offset of map_d that differs from that of map_Kd")
        if texture is None or texture.picture != mask.picture or b"imfchan" in statement.options:
            texture = statement.masking(texture, mask)
        counts = texture.picture.image().convert("RGBA").getchannel("A").histogram()
        is_blended = sum(counts[9:248]) > _MIN_BLENDED_SHARE * sum(counts[9:])
        return replace(material, texture=texture, alpha_mode="blend" if is_blended else "mask")

    def _undrawn_statements(self) -> Iterator[str]:
        for keyword, (_, text) in self.statements.items():
            if keyword in _UNDRAWN_UNLESS_ZERO:
                is_matte = keyword == b"ks" and self._numbers("illum") in ([0], [1])
                if not is_matte and without_comment(text).strip(b"0., \t"):
                    yield _UNDRAWN_UNLESS_ZERO[keyword]
            elif keyword in (b"tf", b"kt"):
                if len(set(without_comment(text).split())) > 1:
                    yield "the tint of what is seen through a surface"
            elif keyword not in _READ | _INVISIBLE and (keyword, text) != (b"map_ka", self._text("map_Kd")):
                yield _UNDRAWN.get(keyword) or f"the statement {shown(keyword[:20])!r}"


def read_materials(file: AssetFile, libraries: list[bytes], names: list[bytes]) -> dict[bytes, Material]:
    """The material of each name. One that no library defines has only its name, by which a scene can change it."""
    materials = {name: Material(shown(name)) for name in names}
    if not set(names) - _NO_MATERIAL and not libraries:
        return materials
    found = [find_file(file, "mtllib", name) for name in libraries] if any(names) else []
    definitions = _by_spelling({name: each for library in found if library for name, each in _definitions(library)})
    unknown, undrawn = [], dict[AssetFile, list[str]]()
    for name in names:
        keys = [(exact, spelling) for exact in (True, False) for spelling in _spellings(name, exact)]
        if definition := next((definitions[key] for key in keys if key in definitions), None):
            materials[name] = definition.material(shown(name))
            undrawn.setdefault(definition.file, []).extend(definition.undrawn)
        elif name not in _NO_MATERIAL:
            unknown.append(repr(shown(name[:60])))
    for library, features in undrawn.items():
        report_undrawn(str(library), features)
    # A missing library has been reported already. A file that names none leaves its materials to a scene.
    if unknown and all(found) and (found or file.allow_missing):
        listed = ", ".join(unknown[:8]) + (f" and {len(unknown) - 8:,} more" if len(unknown) > 8 else "")
        warnings.warn(f"{file}: usemtl: no MTL file defines {listed}", GlideWarning, stacklevel=2)
    return materials


def _spellings(name: bytes, exact: bool) -> list[str]:
    """The two files may differ in their encoding, in quotes around a name, or in a comment after it."""
    return spellings(name)[:1] if exact else spellings((without_comment(name) or name).strip(b'"'))


def _by_spelling(definitions: dict[bytes, _Definition]) -> dict[tuple[bool, str], _Definition]:
    """A loose spelling that several names share stands for none of them."""
    shared: dict[tuple[bool, str], set[_Definition]] = {}
    for name, definition in definitions.items():
        for exact in True, False:
            for spelling in _spellings(name, exact):
                shared.setdefault((exact, spelling), set()).add(definition)
    return {key: owners.pop() for key, owners in shared.items() if len(owners) == 1}


def _definitions(file: AssetFile) -> Iterator[tuple[bytes, _Definition]]:
    definition = _Definition(file)
    for number, line in lines_of(file):
        if number > MAX_STATEMENTS:
            raise AssetError(f"{file}: the file has more than the limit of {MAX_STATEMENTS:,} lines")
        keyword, rest, *_ = *line.strip().split(maxsplit=1), b"", b""
        if keyword.lower() == b"newmtl":
            definition = _Definition(file)
            yield rest, definition
        elif rest:
            definition.statements[keyword.lower()] = number, rest
