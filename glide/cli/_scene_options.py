"""The options of `render` and `view` that change a scene's keys."""

import tomllib
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

import click

from glide.errors import UsageError
from glide.text import parse_size

_POINT: dict[str, Any] = {"type": float, "nargs": 3, "metavar": "X Y Z"}
_DEGREES: dict[str, Any] = {"type": float, "metavar": "DEGREES"}
_OWN_CAMERA = "animation.path", "camera.from_model"


class _Option(NamedTuple):
    flag: str
    key: str
    help: str
    settings: dict[str, Any]
    convert: Callable[[Any], Any] = lambda value: value
    removes: tuple[str, ...] = ()
    """The keys that would otherwise win over this one."""


def _name_or_number(text: str) -> bool | int | str:
    return False if text == "none" else int(text) if text.isdecimal() else text


def _color(text: str) -> list[int]:
    from PIL import ImageColor

    try:
        return list(ImageColor.getrgb(f"rgb({text})" if "," in text and "(" not in text else text)[:3])
    except ValueError:
        raise UsageError(f"--background takes R,G,B, #RRGGBB or a name such as white, not {text!r}") from None


_OPTIONS = (
    _Option(
        "--size", "size", "One of the card's screen sizes.", {"metavar": "WxH"}, lambda text: parse_size("--size", text)
    ),
    _Option(
        "--position",
        "camera.position",
        "Where the camera is.",
        _POINT,
        removes=(*_OWN_CAMERA, "camera.azimuth", "camera.elevation"),
    ),
    _Option("--target", "camera.target", "What it looks at.", _POINT, removes=_OWN_CAMERA),
    _Option(
        "--azimuth",
        "camera.azimuth",
        "See the whole scene from this far east of south.",
        _DEGREES,
        removes=(*_OWN_CAMERA, "camera.position"),
    ),
    _Option(
        "--elevation",
        "camera.elevation",
        "See it from this far above.",
        _DEGREES,
        removes=(*_OWN_CAMERA, "camera.position"),
    ),
    _Option("--roll", "camera.roll", "Lean the camera to its right.", _DEGREES),
    _Option("--fov", "camera.field_of_view", "The horizontal field of view.", _DEGREES),
    _Option(
        "--camera",
        "camera.from_model",
        "A camera in the model's file, by name or number, or none.",
        {"metavar": "NAME"},
        _name_or_number,
        ("animation.path", "camera.position", "camera.target"),
    ),
    _Option(
        "--clip",
        "models.clip",
        "The models' animation, by name or number, or all or none.",
        {"metavar": "NAME"},
        _name_or_number,
    ),
    _Option("--tick", "tick", "The time, at 18.2 ticks a second.", {"type": float, "metavar": "T"}),
    _Option("--background", "fog.color", "The colour of the background and the fog.", {"metavar": "COLOR"}, _color),
    _Option("--palette", "palette", "The world palette.", {"metavar": "FILE"}),
    _Option("--look", "look", "Draw without the tone curve, or with it.", {"type": click.Choice(["classic", "baked"])}),
    _Option("--lightmaps", "models.lightmaps", "Read occlusion textures as lightmaps.", {"is_flag": True}),
    _Option("--mipmaps/--no-mipmaps", "textures.mipmaps", "Give all textures mip-maps, or none.", {}),
    _Option("--gamma", "gamma", "The card's gamma. Glide's own default is 1.7.", {"type": float, "metavar": "G"}),
    _Option(
        "--relief",
        "terrain.relief",
        "The terrain's height, in units.",
        {"type": float, "metavar": "HEIGHT"},
        removes=("terrain.scale", "terrain.height_table"),
    ),
    _Option(
        "--sea-level", "terrain.sea_level", "The heightmap's value at sea level.", {"type": float, "metavar": "VALUE"}
    ),
)


def scene_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options to a command, which gets them as `changes` for `load_scene`."""

    @wraps(command)
    def with_changes(assignments: tuple[str, ...], **arguments: Any) -> None:
        given = [
            (option, value) for n, option in enumerate(_OPTIONS) if (value := arguments.pop(f"key_{n}")) is not None
        ]
        changes: dict[str, Any] = {}
        for key in (key for option, _ in given for key in option.removes):
            _merge(changes, _nested(key, None))
        for option, value in given:
            _merge(changes, _nested(option.key, option.convert(value)))
        for text in assignments:
            _merge(changes, _parse_assignment(text))
        command(changes=changes, **arguments)

    decorated = click.option(
        "--set",
        "assignments",
        multiple=True,
        metavar="KEY=VALUE",
        help="Any key of a scene file, such as camera.far=9000.",
    )(with_changes)
    for n, option in reversed(list(enumerate(_OPTIONS))):
        decorated = click.option(option.flag, f"key_{n}", default=None, help=option.help, **option.settings)(decorated)
    return decorated


def _nested(key: str, value: Any) -> dict[str, Any]:
    first, _, rest = key.partition(".")
    return {first: _nested(rest, value) if rest else value}


def _merge(table: dict[str, Any], more: dict[str, Any]) -> None:
    for key, value in more.items():
        if isinstance(value, dict) and isinstance(table.get(key), dict):
            _merge(table[key], value)
        else:
            table[key] = value


def _parse_assignment(text: str) -> dict[str, Any]:
    """The value is TOML. A shell takes the quotes off a word, so what is not TOML is a string."""
    import tomli_w

    key, has_value, value = text.partition("=")
    for line in (text, key + tomli_w.dumps({"a": value.strip()}).removeprefix("a")) if has_value else ():
        try:
            return tomllib.loads(line)
        except (tomllib.TOMLDecodeError, RecursionError):
            continue
    raise UsageError(f"--set takes KEY=VALUE, such as camera.far=9000 or models.0.rotation=90, not {text!r}")
