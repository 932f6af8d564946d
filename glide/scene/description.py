"""What a scene is made of. Each class is a table of a scene file, and each field a key (docs/scenes.md).

Lengths are in units, the world is right-handed with Y up, and north is -Z.
"""

from typing import Annotated, Literal

from msgspec import Meta, field

from glide import SCREEN_SIZES
from glide.scene.baked.settings import Baked, Layers
from glide.scene.values import (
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

FORMAT_VERSION = 1
MAX_FAR = 65000
MAX_FRAMES = 100_000

Depth = Annotated[float, Meta(ge=1, le=MAX_FAR)]
Stride = Literal[1, 2, 4, 8]


class Camera(Settings):
    """Without a position, the camera frames the whole scene. Without a target, it looks at the scene's middle."""

    position: Vector | None = None
    target: Vector | None = None
    field_of_view: Annotated[float, Meta(ge=1, le=170)] | None = None
    """Horizontal, in degrees. By default the tangent of its half is 0.788."""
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
    """The way that the light travels, of any length. Zero turns it off."""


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
    """Units for each level of the image. By default white is 2040 units high, whatever the image's depth."""
    offset: Number = 0
    height_table: Annotated[list[Number], Meta(min_length=1)] | None = None
    texture: ImageSource | None = None
    """One picture over the whole grid. With neither this nor tiles, the ground is coloured by height and slope."""
    tiles: Annotated[list[ImageSource], Meta(max_length=256)] = field(default_factory=list)
    map: ImageSource | None = None
    """As large as the heightmap. Red is the tile, green its quarter turns, and blue 0 land, 1 shore or 2 water."""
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
    """(index, density) points. By default the fog closes at the camera's `far`."""


class Sky(Settings):
    texture: ImageSource
    level: Number = 3500
    span: Number = 2000
    tilt: Number = 24
    """In 2048ths of a turn, as is `angle`."""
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


class Finish(Layers):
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
    """Part of the instance's matrix, so it scales the light too. `size` does not."""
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
    """By default, where the file's material has a cut-out."""
    alpha: Byte | None = None
    two_sided: bool | None = None
    actor: bool = False
    """An actor's position, rotation and scale are read again for each frame."""
    non_moving: bool = False
    animated: bool | None = None
    """By default, whether the file has animations. They are not played: this only decides prelighting."""

    def __post_init__(self) -> None:
        # Checked here because msgspec 0.23 corrupts memory on a union of a tuple and a float that has a range.
        for key, value in (("rotation", self.rotation), ("scale", self.scale)):
            if isinstance(value, int | float) and not abs(value) <= LARGEST:
                raise ValueError(f"{key} must be between -{LARGEST:g} and {LARGEST:g}, not {value}")


class Flat(Settings):
    image: ImageSource
    position: Vector = (0, 0, 0)
    """Its centre or, with `on_ground`, the middle of its lower edge with Y counted from the terrain."""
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
            raise ValueError(f"size must be one of the card's: {', '.join(str(list(size)) for size in SCREEN_SIZES)}")
