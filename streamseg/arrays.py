"""Names for the arrays that pass between stages, and the decorator of per-pixel kernels."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs return arrays of unknown type, so the 8-bit aliases cannot name uint8.
Planes: TypeAlias = NDArray[Any]
"""uint8, (3, height, width): Y, U and V at one size, in limited range (Y from 16 to 235)."""

Plane: TypeAlias = NDArray[Any]
"""uint8, (height, width)."""

Mask: TypeAlias = NDArray[Any]
"""uint8, (height, width): 255 for foreground, 0 for background."""

Image: TypeAlias = NDArray[Any]
"""uint8, (height, width, 3) in blue, green, red order."""

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]

Box: TypeAlias = tuple[int, int, int, int]
"""Left, top, width and height, in pixels."""

Size: TypeAlias = tuple[int, int]
"""Width and height, in pixels."""

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile a hot loop with Numba: cached on disk, vectorisable, and free of the GIL."""
    import numba

    compiler = numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
    return cast(_Function, compiler(function))
