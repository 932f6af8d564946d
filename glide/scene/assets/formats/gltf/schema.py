"""The objects of a glTF document that are read, with the types and the defaults of its specification."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from glide.scene.assets.mesh import MAX_COORDINATE, MAX_TRIANGLES

Index = Annotated[int, Meta(ge=0, lt=1 << 32)]
Count = Annotated[int, Meta(ge=0, le=3 * MAX_TRIANGLES)]
Number = Annotated[float, Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Amount = Annotated[float, Meta(ge=0, le=3.5e38)]  # Exporters write the largest float for "no limit".
Pair = tuple[Number, Number]
Triple = tuple[Number, Number, Number]
Quadruple = tuple[Number, Number, Number, Number]

NEAREST, LINEAR = 9728, 9729
REPEAT, CLAMP_TO_EDGE, MIRRORED_REPEAT = 10497, 33071, 33648
POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = range(7)


class Object(Struct, rename="camel", frozen=True):
    pass


def extension(name: str) -> Any:
    return field(name=name, default=None)


class Asset(Object, frozen=True):
    version: str | float = "2.0"
    generator: str = ""


class Buffer(Object, frozen=True):
    uri: str = ""


class Meshopt(Object, frozen=True):
    buffer: Index
    byte_length: Index
    byte_stride: Annotated[int, Meta(ge=2, le=256)]
    count: Count
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Index = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class BufferViewExtensions(Object, frozen=True):
    meshopt: Meshopt | None = extension("KHR_meshopt_compression")
    earlier_meshopt: Meshopt | None = extension("EXT_meshopt_compression")


class BufferView(Object, frozen=True):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Index = 0
    extensions: BufferViewExtensions = BufferViewExtensions()


class SparseValues(Object, frozen=True):
    buffer_view: Index
    byte_offset: Index = 0


class SparseIndices(Object, frozen=True):
    buffer_view: Index
    component_type: Literal[5121, 5123, 5125]
    byte_offset: Index = 0


class Sparse(Object, frozen=True):
    count: Count
    indices: SparseIndices
    values: SparseValues


class Accessor(Object, frozen=True):
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126]
    count: Count
    type: str
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Image(Object, frozen=True):
    uri: str = ""
    buffer_view: Index | None = None


class Sampler(Object, frozen=True):
    mag_filter: int | None = None
    min_filter: int | None = None
    wrap_s: int = REPEAT
    wrap_t: int = REPEAT


class Source(Object, frozen=True):
    source: Index | None = None


class TextureExtensions(Object, frozen=True):
    webp: Source | None = extension("EXT_texture_webp")
    dds: Source | None = extension("MSFT_texture_dds")


class Texture(Object, frozen=True):
    source: Index | None = None
    sampler: Index | None = None
    extensions: TextureExtensions = TextureExtensions()


class TextureTransform(Object, frozen=True):
    offset: Pair = (0, 0)
    rotation: Number = 0
    scale: Pair = (1, 1)
    tex_coord: Index | None = None


class TextureInfoExtensions(Object, frozen=True):
    transform: TextureTransform = field(name="KHR_texture_transform", default=TextureTransform())


class TextureInfo(Object, frozen=True):
    index: Index
    tex_coord: Index | None = None
    scale: Number = 1
    """Only a normal texture has a scale, an occlusion texture a strength, and a lightmap an intensity."""
    strength: Number = 1
    intensity: Number = 1
    extensions: TextureInfoExtensions = TextureInfoExtensions()


class MetallicRoughness(Object, frozen=True):
    base_color_factor: Quadruple = (1, 1, 1, 1)
    base_color_texture: TextureInfo | None = None
    metallic_factor: Number | None = None
    roughness_factor: Number = 1
    metallic_roughness_texture: TextureInfo | None = None


class SpecularGlossiness(Object, frozen=True):
    diffuse_factor: Quadruple = (1, 1, 1, 1)
    diffuse_texture: TextureInfo | None = None
    specular_factor: Triple | None = None
    specular_glossiness_texture: TextureInfo | None = None


class EmissiveStrength(Object, frozen=True):
    emissive_strength: Amount = 1


class Transmission(Object, frozen=True):
    transmission_factor: Number = 0
    transmission_texture: TextureInfo | None = None


class MaterialExtensions(Object, frozen=True):
    unlit: Object | None = extension("KHR_materials_unlit")
    glossy: SpecularGlossiness | None = extension("KHR_materials_pbrSpecularGlossiness")
    strength: EmissiveStrength = field(name="KHR_materials_emissive_strength", default=EmissiveStrength())
    transmission: Transmission = field(name="KHR_materials_transmission", default=Transmission())
    lightmap: TextureInfo | None = extension("MOZ_lightmap")


class Material(Object, frozen=True):
    name: str = ""
    pbr_metallic_roughness: MetallicRoughness = MetallicRoughness()
    normal_texture: TextureInfo | None = None
    occlusion_texture: TextureInfo | None = None
    emissive_texture: TextureInfo | None = None
    emissive_factor: Triple = (0, 0, 0)
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: Number = 0.5
    double_sided: bool = False
    extensions: MaterialExtensions = MaterialExtensions()


class Draco(Object, frozen=True):
    buffer_view: Index
    attributes: dict[str, Index]


class PrimitiveExtensions(Object, frozen=True):
    draco: Draco | None = extension("KHR_draco_mesh_compression")


class Primitive(Object, frozen=True):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Annotated[int, Meta(ge=POINTS, le=TRIANGLE_FAN)] = TRIANGLES
    targets: tuple[dict[str, Index], ...] = ()
    extensions: PrimitiveExtensions = PrimitiveExtensions()


class Mesh(Object, frozen=True):
    primitives: tuple[Primitive, ...] = ()
    weights: tuple[Number, ...] = ()


class Instancing(Object, frozen=True):
    attributes: dict[str, Index]


class LightReference(Object, frozen=True):
    light: Index


class Visibility(Object, frozen=True):
    visible: bool = True


class NodeExtensions(Object, frozen=True):
    instancing: Instancing | None = extension("EXT_mesh_gpu_instancing")
    light: LightReference | None = extension("KHR_lights_punctual")
    visibility: Visibility = field(name="KHR_node_visibility", default=Visibility())


class Node(Object, frozen=True):
    name: str = ""
    children: tuple[Index, ...] = ()
    matrix: Annotated[tuple[Number, ...], Meta(min_length=16, max_length=16)] | None = None
    translation: Triple = (0, 0, 0)
    rotation: Quadruple = (0, 0, 0, 1)
    scale: Triple = (1, 1, 1)
    mesh: Index | None = None
    skin: Index | None = None
    camera: Index | None = None
    weights: tuple[Number, ...] = ()
    extensions: NodeExtensions = NodeExtensions()


class Scene(Object, frozen=True):
    nodes: tuple[Index, ...] = ()


class Skin(Object, frozen=True):
    joints: Annotated[tuple[Index, ...], Meta(min_length=1)]
    inverse_bind_matrices: Index | None = None


class Projection(Object, frozen=True):
    yfov: Amount | None = None
    aspect_ratio: Amount | None = None
    znear: Number = 0
    zfar: Amount | None = None


class Camera(Object, frozen=True):
    name: str = ""
    perspective: Projection | None = None
    orthographic: Projection = Projection()


class Spot(Object, frozen=True):
    inner_cone_angle: Amount = 0
    outer_cone_angle: Amount = 0.7853981633974483


class Light(Object, frozen=True):
    type: Literal["point", "spot", "directional"]
    name: str = ""
    color: Triple = (1, 1, 1)
    intensity: Number = 1
    range: Amount | None = None
    spot: Spot = Spot()


class Lights(Object, frozen=True):
    lights: tuple[Light, ...] = ()


class Pointer(Object, frozen=True):
    pointer: str


class TargetExtensions(Object, frozen=True):
    pointer: Pointer | None = extension("KHR_animation_pointer")


class Target(Object, frozen=True):
    path: str
    node: Index | None = None
    extensions: TargetExtensions = TargetExtensions()


class Channel(Object, frozen=True):
    sampler: Index
    target: Target


class AnimationSampler(Object, frozen=True):
    input: Index
    output: Index
    interpolation: Literal["LINEAR", "STEP", "CUBICSPLINE"] = "LINEAR"


class Animation(Object, frozen=True):
    name: str = ""
    channels: tuple[Channel, ...] = ()
    samplers: tuple[AnimationSampler, ...] = ()


class RootExtensions(Object, frozen=True):
    lights: Lights = field(name="KHR_lights_punctual", default=Lights())


class Root(Object, frozen=True):
    asset: Asset = Asset()
    extensions_required: tuple[str, ...] = ()
    scene: Index = 0
    scenes: tuple[Scene, ...] = ()
    nodes: tuple[Node, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    skins: tuple[Skin, ...] = ()
    cameras: tuple[Camera, ...] = ()
    animations: tuple[Animation, ...] = ()
    materials: tuple[Material, ...] = ()
    textures: tuple[Texture, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    images: tuple[Image, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    extensions: RootExtensions = RootExtensions()
