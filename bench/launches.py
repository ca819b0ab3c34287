"""What a case of the benchmark is made of. Data is seeded, so all implementations see the same."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Size = tuple[int, ...]

MEGA = 1 << 20
ROUNDING = 1e-5


@dataclass(eq=False)
class Buffer:
    data: Array
    checked: bool = False


class Image(Buffer):
    """RGBA pixels of normalised bytes, shaped (height, width, 4)."""


@dataclass
class Local:
    size: int


Argument = Buffer | Local | int | float


@dataclass
class Launch:
    global_size: Size
    local_size: Size | None
    arguments: list[Argument]
    kernel: str = ""  # the case's name if empty


@dataclass
class Case:
    path: str  # from bench/kernels
    make: Callable[[], Launch | list[Launch]]
    # The largest error: absolute for integers, and relative to the largest value for floats.
    tolerance: float = 0
    # The share of elements that may differ more, where rounding can change a decision.
    outliers: float = 0

    def launches(self) -> list[Launch]:
        random.bit_generator.state = np.random.default_rng(1).bit_generator.state
        made = self.make()
        return made if isinstance(made, list) else [made]


random = np.random.default_rng(1)


def ints(count: int | Size, low: int = 0, high: int = 256, dtype: Any = np.uint8) -> Buffer:
    return Buffer(random.integers(low, high, count, dtype))


def floats(count: int, low: float = 0, high: float = 1) -> Buffer:
    return Buffer(random.random(count, np.float32) * np.float32(high - low) + np.float32(low))


def out(count: int, dtype: Any = np.float32) -> Buffer:
    return Buffer(np.zeros(count, dtype), checked=True)
