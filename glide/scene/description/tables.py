"""The tables of a scene file. Each class is a table, and each field is a key (docs/reference/scene-files.md).

Lengths are in units, the world is right-handed with Y up, and north is -Z.
"""

from typing import Annotated, Literal

from msgspec import Meta, field

from glide.scene.description.baked_tables import Baked, BakedKeys
from glide.scene.description.camera import Camera, FieldOfView
from glide.scene.description.values import (
    LARGEST,
    Byte,
    Color,
    FolderSource,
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
MAX_FRAMES = 100_000
MAX_FRAMES_FROM_FILE = 1800
"""A command draws more frames than this only if its own options ask for them."""
MAX_HEIGHT = 1e9
MAX_TILES = 256
BLOCK = 8
"""The number of cells along each side of a landblock."""
SCREEN_SIZES = sorted({(mode.width, mode.height) for card in CARDS.values() for mode in card.screens})
"""The sizes that some card has. A card that lacks a scene's size refuses it when it is opened."""

Stride = Literal[1, 2, 4, 8]


class Waypoint(Settings):
    position: Vector
    target: Vector
    roll: Number | None = None
    """The roll and the field are those of the scene's camera, unless they are given."""
    field_of_view: FieldOfView | None = None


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


class TerrainOverlay(Settings):
    """A tile that is blended over the ground, by its own alpha times the mask."""

    texture: ImageSource
    mask: ImageSource
    """A grey image over the whole grid, which is read at each sample. White covers the ground."""


class Road(Settings):
    """A strip along a smooth curve through points, which are x and z. The texture's width spans the road."""

    texture: ImageSource
    points: Annotated[list[tuple[Number, Number]], Meta(min_length=2, max_length=1024)]
    width: Annotated[float, Meta(ge=1e-3, le=1e6)] = 80


class Terrain(Settings):
    heightmap: ImageSource
    cell_size: Annotated[float, Meta(ge=1e-3, le=1e6)] = 256
    scale: Number | None = None
    """The height of one grey level, in units. By default white is 2040 units high, whatever the image's depth."""
    offset: Number = 0
    height_table: Annotated[list[Number], Meta(min_length=1)] | None = None
    texture: ImageSource | None = None
    """One picture over the whole grid. With neither this nor tiles, the ground is coloured by height and slope."""
    tiles: Annotated[list[ImageSource], Meta(max_length=MAX_TILES)] = field(default_factory=list)
    map: ImageSource | None = None
    """An image of the heightmap's size. Red is the tile, green its quarter turns, and blue the water type."""
    waves: Waves = field(default_factory=Waves)
    split: Literal["fixed", "hash"] = "fixed"
    first_block: tuple[Integer, Integer] = (0, 0)
    normals: Literal["quantized", "exact", "central"] = "quantized"
    block_seams: bool = False
    position: tuple[Number, Number] = (0, 0)
    """The x and z of the south-west sample."""
    no_data: float | None = None
    """The value that marks a void, if the file does not say."""
    north: Literal["top", "bottom"] = "top"
    raw_width: Annotated[int, Meta(ge=2)] | None = None
    """The samples in a row of a raw file that is not square."""
    byte_order: Literal["little", "big"] = "little"
    sea_level: Number | None = None
    """A value of the heightmap's samples, to which lower ones are raised."""
    relief: NotNegative | None = None
    """The height from the lowest sample to the highest, in place of `scale`."""
    resample: Annotated[int, Meta(ge=BLOCK + 1, le=8193)] | None = None
    """Resample the grid to whole landblocks, with at most this many samples a side."""
    base: Number | None = None
    """The Y of a floor. The terrain stands on it as a block with sides, and casts a soft shadow."""
    overlays: Annotated[list[TerrainOverlay], Meta(max_length=16)] = field(default_factory=list)
    roads: Annotated[list[Road], Meta(max_length=64)] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.texture is not None and len(self.tiles):
            raise ValueError("a terrain takes a texture or tiles, not both")
        if self.relief is not None and (self.scale is not None or self.height_table is not None):
            raise ValueError("relief takes the place of scale and height_table, so give only one of the three")
        if self.resample is not None and (self.map is not None or self.relief is None):
            raise ValueError("resample needs a relief, and cannot resample a map")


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


class SkyBox(Settings):
    """Six pictures around the camera, or a panorama that they are made from."""

    faces: Annotated[list[ImageSource], Meta(min_length=6, max_length=6)] | None = None
    """East, west, up, down, north and south, as OpenGL has +X, -X, +Y, -Y, +Z and -Z."""
    panorama: ImageSource | None = None
    """Equirectangular, with north in its middle."""
    rotation: Number = 0

    def __post_init__(self) -> None:
        if (self.faces is None) == (self.panorama is None):
            raise ValueError("a sky box takes either faces or a panorama")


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
    mipmaps: bool | None = None
    """By default a texture has mip-maps if its model's file asks for them, or if it is baked."""
    animations: Annotated[list[FolderSource], Meta(max_length=1024)] = field(default_factory=list)
    """Animated images, or folders of them. Each stands in for any texture that equals its first frame."""


class Finish(BakedKeys):
    """Changes to a material of the models' files. A key that is left out keeps what the file says."""

    texture: ImageSource | None = None
    color: Color | None = None
    palette_index: Byte | None = None
    """A solid colour from the world palette."""
    brightness: Byte | None = None
    alpha: Byte | None = None
    two_sided: bool | None = None
    additive: bool | None = None
    """The faces are unlit, and add their colour to what is behind them."""
    emission: Color | None = None
    emission_map: ImageSource | None = None
    frames: Annotated[list[ImageSource], Meta(min_length=1, max_length=256)] | None = None
    """Images that take turns as the texture."""
    frame_rate: Annotated[float, Meta(ge=0.01, le=240)] = 10
    scroll: tuple[Number, Number] = (0, 0)
    """How far the texture's coordinates move in a second."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.texture is not None and self.frames is not None:
            raise ValueError("a material takes a texture or frames, not both")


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
    point: bool | None = None
    """Point sampling in place of bilinear. By default it follows the file."""
    keyed: bool | None = None
    """Whether textures get a chroma key. By default they do if the material is a cut-out."""
    alpha: Byte | None = None
    two_sided: bool | None = None
    actor: bool = False
    """An actor's position, rotation and scale are read again for each frame."""
    non_moving: bool = False
    animated: bool | None = None
    """This only decides prelighting. By default it follows the file."""
    clip: bool | int | str = True
    """The name or number of the animation to play. True is the first, if there is one, and False is the rest pose."""
    clip_speed: Number = 1
    clip_start: Number = 0
    """The clip's time in seconds at tick 0."""
    clip_loop: bool = True
    lightmaps: bool | None = None
    """Whether occlusion textures are lightmaps. By default they are if the scene has baked keys."""
    lights: Literal["photometric", "range", "off"] | None = None
    """How the file's own lights shine."""
    light_scale: NotNegative = 1
    terrain: bool | None = None
    """Whether the node named Terrain becomes the scene's terrain. By default it does if the scene has a palette."""
    water: list[str] | None = None
    """The names or patterns of that terrain's materials that are water. By default they are the animated ones."""
    waves: Waves = field(default_factory=Waves)
    shadow: bool = False
    """Lay a soft shadow under the model, on a square of the background's colour."""
    skip_missing: bool = False
    """Only warn of a missing material file or image."""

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
    additive: bool = False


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
    """The world palette: an indexed image, an image of 16x16 swatches, or a file of 256 colours."""
    look: Literal["classic", "baked"] | None = None
    gamma: Annotated[float, Meta(ge=0.1, le=10)] = 1
    tick: Annotated[float, Meta(ge=0, le=1 << 31)] = 0
    """The time of the first frame."""
    prelight: bool = True
    building_detail: bool = True
    camera: Camera = field(default_factory=Camera)
    animation: Animation | None = None
    lighting: Lighting = field(default_factory=Lighting)
    lights: Annotated[list[Light], Meta(max_length=256)] = field(default_factory=list)
    fog: Fog = field(default_factory=Fog)
    sky: Sky | None = None
    skybox: SkyBox | None = None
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
        if self.skybox and (self.sky or (self.baked and self.baked.sky)):
            raise ValueError("a scene takes one sky: a skybox, a sky or a baked.sky")
        if tuple(self.size) not in SCREEN_SIZES:
            raise ValueError(
                f"size must be one of the cards' screens: {', '.join(str(list(size)) for size in SCREEN_SIZES)}"
            )
