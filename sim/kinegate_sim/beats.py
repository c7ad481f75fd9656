"""Packs columns of numbers into the bits of a port."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from amaranth.hdl import Shape
from amaranth.lib import data

from .drivers import Beats, Field


@dataclass(frozen=True)
class _Column:
    field: Field
    values: np.ndarray


def _columns(shape: Any, values: Any, name: str, offset: int) -> Iterator[_Column]:
    if isinstance(shape, data.ArrayLayout):
        for index, field in shape:
            element = _element(values, index, shape.length, name)
            yield from _columns(field.shape, element, f"{name}[{index}]", offset + field.offset)
    elif isinstance(shape, data.Layout):
        for key, column in values.items():
            field = shape[key]
            yield from _columns(field.shape, column, f"{name}.{key}", offset + field.offset)
    else:
        plain = Shape.cast(shape)
        yield _Column(Field(name, offset, plain.width, plain.signed), _array(values))


def _array(values: Any) -> np.ndarray:
    # numpy would make floats of a list that holds integers past 63 bits.
    return values if isinstance(values, np.ndarray) else np.array(values, object)


def _element(values: Any, index: int, length: int, name: str) -> Any:
    if isinstance(values, Mapping):
        return {key: _element(column, index, length, name) for key, column in values.items()}
    values = _array(values)
    if values.ndim == 0:
        return values
    if values.ndim < 2 or values.shape[1] != length:
        raise ValueError(f"{name} takes (beats, {length}) values, not {values.shape}")
    return values[:, index]


def pack(shape: Any, values: Any, name: str) -> Beats:
    """`values` has a row for each beat; for a struct it is a mapping of such columns.

    A scalar serves for every beat. Masked values and fields left out do not matter.
    """
    columns = list(_columns(shape, values, name, 0))
    counts = {column.field.name: len(column.values) for column in columns if column.values.ndim}
    if len(set(counts.values())) > 1:
        raise ValueError(f"the columns differ in length: {counts}")
    count = next(iter(counts.values()), 1)
    words, cares = np.zeros(count, object), np.zeros(count, object)
    for column in columns:
        field = column.field
        known = ~np.broadcast_to(np.ma.getmaskarray(column.values), count)
        numbers = np.where(known, np.ma.getdata(column.values), 0).astype(object)
        ones = (1 << field.width) - 1
        least = -(1 << field.width - 1) if field.signed else 0
        if count and not least <= numbers.min() <= numbers.max() <= least + ones:
            raise ValueError(f"{field.name} cannot hold {numbers.min()}…{numbers.max()}")
        words |= (numbers & ones) << field.offset
        cares |= known.astype(object) * (ones << field.offset)
    fields = [column.field for column in columns]
    return Beats(Shape.cast(shape).width, fields, words.tolist(), cares.tolist())
