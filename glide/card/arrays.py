"""Checking the arrays that users pass. `where` names the call and the argument, as in "draw: vertices"."""

import reprlib
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glide.errors import UsageError

Integer = TypeVar("Integer", bound=np.integer[Any])


def as_numbers(values: ArrayLike, where: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise UsageError(f"{where} must be an array of numbers, but its rows differ in length") from error
    if array.dtype.kind not in "buif":
        raise UsageError(f"{where} must be an array of numbers, not {describe(values)}")
    return array


def as_integers(values: ArrayLike, kind: type[Integer], where: str) -> NDArray[Integer]:
    """Refuse fractions and values that `kind` cannot hold, where NumPy would cut them silently."""
    array = as_numbers(values, where)
    if np.can_cast(array.dtype, kind) or not array.size:
        return array.astype(kind, copy=False)
    if array.dtype.kind == "f":
        raise UsageError(f"{where} must hold integers, not {array.dtype}")
    check_range(array, np.iinfo(kind).min, np.iinfo(kind).max, where)
    return array.astype(kind)


def as_bytes(values: ArrayLike, where: str) -> NDArray[np.uint8]:
    """Colour channels as bytes. Integers run from 0 to 255; floats and booleans from 0 to 1."""
    array = as_numbers(values, where)
    if array.dtype.kind in "ui":
        return as_integers(array, np.uint8, where)
    levels = np.rint(array.astype(np.float64) * 255)
    if not ((levels >= 0) & (levels <= 255)).all():
        raise UsageError(
            f"{where} holds floats from {array.min():g} to {array.max():g}, but floats must be from 0 to 1. "
            "For levels from 0 to 255, pass integers."
        )
    return levels.astype(np.uint8)


def check_range(array: NDArray[Any], low: int, high: int, where: str) -> None:
    if array.size and (array.min() < low or array.max() > high):
        raise UsageError(f"{where} must be from {low} to {high}, but runs from {array.min()} to {array.max()}")


def describe(value: object) -> str:
    """Describe a wrong argument briefly, for an error message."""
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype} with shape {value.shape}"
    return reprlib.repr(value)
