"""The tables of a scene file. Each class is a table, and each field is a key (docs/reference/scene-files.md).

Lengths are in units, the world is right-handed with Y up, and north is -Z.
"""

from typing import Annotated, Literal

from msgspec import Meta, field

from glide.scene.description.baked_tables import Baked, BakedKeys
from glide.scene.description.values import (
    LARGEST,
    Byte,
    Color,
    ImageSource,
    Integer,
    MeshSource,
    NotNegative,
    Number,
    Positive,
    Settings,
    Vector,
)
from hw.cards import CARDS

FORMAT_VERSION = 1
MAX_FAR = 65000
MAX_FRAMES = 100_000
MAX_HEIGHT = 1e9
BLOCK = 8
"""The number of cells along each side of a landblock."""
SCREEN_SIZES = sorted({(mode.width, mode.height) for card in CARDS.values() for mode in card.screens})
"""The sizes that some card has. A card that lacks a scene's size refuses it when it is opened."""

Depth = Annotated[float, Meta(ge=1, le=MAX_FAR)]
Stride = Literal[1, 2, 4, 8]


class Camera(Settings):
    """Without a position, the camera frames the whole scene. Without a target, it looks at the scene's middle."""

    position: Vector | None = None
    target: Vector | None = None
    field_of_view: Annotated[float, Meta(ge=1, le=170)] | None = None
    """The horizontal angle in degrees. By default the tangent of half of it is 0.788."""
    near: Depth | None = None
    far: Depth | None = None
    azimuth: Number = 30
    """Where a camera without a position stands: degrees from the south of its target toward the east."""
    elevation: Annotated[float, Meta(ge=-90, le=90)] = 20

    def __post_init__(self) -> None:
        if isinstance(self.near, int | float) and isinstance(self.far, int | float) and self.near >= self.far:
            raise ValueError(f"near ({self.near:g}) must be less than far ({self.far:g})")


class Waypoint(Settings):
    position: Vector
    target: Vector


class Animation(Settings):
    """The camera follows `path`, or circles its target if `turntable` is on, or else stands while time passes."""

    frames: Annotated[int, Meta(ge=1, le=MAX_FRAMES)] = 90
    rate: Annotated[float, Meta(ge=1, le=240)] = 30
    turntable: bool = False
    path: list[Waypoint] = field(default_factory=list)
    loop: bool = False
    """Whether the path returns to its start."""


class Lighting(Settings):
    ambient: Color = (128, 128, 128)
    color: Color = (128, 128, 100)
    direction: Vector = (0.45, -0.75, -0.5)
    """The direction in which the light travels. Its length does not matter, but zero turns the light off."""


class Light(Settings):
    """A local light. Its colour is signed, and may pass 255."""

    position: Vector
    radius: Positive
    color: Vector = (255, 255, 255)
    kind: Literal["static", "dynamic"] = "dynamic"


class Waves(Settings):
    amplitude: NotNegative = 8
    frequency: Integer = 16
    speed: Integer = 32


class Terrain(Settings):
    heightmap: ImageSource
    cell_size: Annotated[float, Meta(ge=1e-3, le=1e6)] = 256
    scale: Number | None = None
    """The height of one grey level, in units. By default white is 2040 units high, whatever the image's depth."""
    offset: Number = 0
    height_table: Annotated[list[Number], Meta(min_length=1)] | None = None
    texture: ImageSource | None = None
    """One picture over the whole grid. With neither this nor tiles, the ground is coloured by height and slope."""
    tiles: Annotated[list[ImageSource], Meta(max_length=256)] = field(default_factory=list)
    map: ImageSource | None = None
    """An image of the heightmap's size. Red is the tile, green its quarter turns, and blue the water type."""
    waves: Waves = field(default_factory=Waves)
    split: Literal["fixed", "hash"] = "fixed"
    first_block: tuple[Integer, Integer] = (0, 0)
    normals: Literal["quantized", "exact", "central"] = "quantized"
    block_seams: bool = False

    def __post_init__(self) -> None:
        if self.texture is not None and len(self.tiles):
            raise ValueError("a terrain takes a texture or tiles, not both")


class Fog(Settings):
    color: Color = (0, 0, 0)
    table: Annotated[list[tuple[Annotated[int, Meta(ge=0, le=63)], Byte]], Meta(min_length=1)] | None = None
    """A list of (index, density) points. By default the fog is opaque at the camera's `far`."""


class Sky(Settings):
    texture: ImageSource
    level: Number = 3500
    span: Number = 2000
    tilt: Number = 24
    """The tilt and the `angle` are in 2048ths of a turn."""
    speed: Number = 0
    angle: Number = 0


class Sun(Settings):
    image: ImageSource
    color: Color = (255, 255, 200)
    scale: Positive = 40


class Overlay(Settings):
    texture: ImageSource | None = None
    tiling: NotNegative = 4


class Detail(Settings):
    building: Overlay = field(default_factory=Overlay)
    environment: Overlay = field(default_factory=Overlay)
    fade: Literal["distance", "none"] = "distance"


class Textures(Settings):
    fit: Literal["resample", "pad"] = "resample"
    stride_256: Stride = 1
    stride_128: Stride = 1


class Finish(BakedKeys):
    """Changes to a material of the models' files. A key that is left out keeps what the file says."""

    texture: ImageSource | None = None
    color: Color | None = None
    palette_index: Byte | None = None
    """A solid colour from the world palette."""
    brightness: Byte | None = None
    alpha: Byte | None = None
    two_sided: bool | None = None


class Model(Settings):
    """One placement of a mesh."""

    mesh: MeshSource
    position: Vector = (0, 0, 0)
    rotation: float | Vector = 0
    """Degrees about Y, or about X, Y and Z, which are applied in the order Z, X, Y."""
    scale: float | Vector = 1
    """The scale is part of the instance's matrix, so it scales the light too. `size` does not."""
    size: Positive | None = None
    """The longest side of the mesh's box, in place of the scene's `units_per_metre`."""
    origin: Literal["file", "centre", "base"] = "file"
    on_ground: bool = False
    """Whether the position's Y counts from the terrain."""
    material: str | None = None
    """The name of a material that every face takes."""
    shading: Literal["smooth", "flat"] = "smooth"
    category: Literal["ordinary", "building", "environment", "landscape"] = "ordinary"
    point: bool = False
    keyed: bool | None = None
    """Whether textures get a chroma key. By default they do if the material is a cut-out."""
    alpha: Byte | None = None
    two_sided: bool | None = None
    actor: bool = False
    """An actor's position, rotation and scale are read again for each frame."""
    non_moving: bool = False
    animated: bool | None = None
    """This only decides prelighting, since animations are not played. By default it follows the file."""

    def __post_init__(self) -> None:
        # The range is checked here: msgspec 0.23 corrupts memory on a union of a tuple and a float with a range.
        for key, value in (("rotation", self.rotation), ("scale", self.scale)):
            if isinstance(value, int | float) and not abs(value) <= LARGEST:
                raise ValueError(f"{key} must be between -{LARGEST:g} and {LARGEST:g}, not {value}")


class Flat(Settings):
    image: ImageSource
    position: Vector = (0, 0, 0)
    """The flat's centre or, with `on_ground`, the middle of its lower edge with Y counted from the terrain."""
    scale: Positive = 1
    on_ground: bool = False
    alpha: Byte = 255
    brightness: Byte = 0


class Hud(Settings):
    image: ImageSource
    position: tuple[Integer, Integer] = (0, 0)
    """Pixels from the left and the top or, if negative, the gap at the right and the bottom."""
    scale: Annotated[int, Meta(ge=1, le=64)] = 1


class Scene(Settings, kw_only=True):
    version: int = FORMAT_VERSION
    size: tuple[int, int] = (640, 480)
    units_per_metre: Positive = 20
    palette: ImageSource | None = None
    """An indexed image, whose palette becomes the world palette."""
    prelight: bool = True
    building_detail: bool = True
    camera: Camera = field(default_factory=Camera)
    animation: Animation | None = None
    lighting: Lighting = field(default_factory=Lighting)
    lights: Annotated[list[Light], Meta(max_length=256)] = field(default_factory=list)
    fog: Fog = field(default_factory=Fog)
    sky: Sky | None = None
    sun: Sun | None = None
    terrain: Terrain | None = None
    textures: Textures = field(default_factory=Textures)
    detail: Detail = field(default_factory=Detail)
    baked: Baked | None = None
    materials: dict[str, Finish] = field(default_factory=dict)
    models: list[Model] = field(default_factory=list)
    flats: Annotated[list[Flat], Meta(max_length=100_000)] = field(default_factory=list)
    hud: Annotated[list[Hud], Meta(max_length=256)] = field(default_factory=list)

    def __post_init__(self) -> None:
        if tuple(self.size) not in SCREEN_SIZES:
            raise ValueError(
                f"size must be one of the cards' screens: {', '.join(str(list(size)) for size in SCREEN_SIZES)}"
            )
