"""The shot detector's per-pixel loops."""

import numpy as np

from streamseg.arrays import Floats, Planes, kernel

WIDTH, HEIGHT = 64, 36
"""Of a thumbnail, in cells: enough to tell two views apart, and coarse enough to hide noise."""

BLOCK_WIDTH, BLOCK_HEIGHT = 8, 9
ACROSS, DOWN = 8, 3
MATCHED_HEIGHT = DOWN * BLOCK_HEIGHT
"""Blocks leave out the lowest quarter, where captions come and go and tickers outlast cuts."""

REACH_X, REACH_Y = 6, 4
"""Cells that a block may move: a tenth of the picture. More finds matches by chance."""


@kernel
def shrink(planes: Planes, thumbnail: Planes) -> None:
    """thumbnail[p, y, x] = the mean of planes[p] over that cell, of at least one pixel."""
    _, height, width = planes.shape
    columns = np.empty(width, np.uint32)
    running = np.zeros(width + 1, np.uint32)
    spans = np.empty((WIDTH, 2), np.uintp)  # unsigned, which spares the test for a negative index
    for x in range(WIDTH):
        start = x * width // WIDTH
        spans[x, 0], spans[x, 1] = start, max((x + 1) * width // WIDTH, start + 1)
    for p in range(3):
        for y in range(HEIGHT):
            top = y * height // HEIGHT
            bottom = max((y + 1) * height // HEIGHT, top + 1)
            for x in range(width):
                columns[x] = 0
            for row in range(top, bottom):
                pixels = planes[p, row]
                for x in range(width):
                    columns[x] += pixels[x]
            total = 0
            for x in range(width):
                total += columns[x]
                running[x + 1] = total
            for x in range(WIDTH):
                left, right = spans[x, 0], spans[x, 1]
                area = np.float32(np.int32(right - left) * (bottom - top))
                cell = np.float32(np.int32(running[right] - running[left]))
                thumbnail[p, y, x] = np.uint8(cell / area + np.float32(0.5))


@kernel
def match_blocks(target: Floats, padded: Floats, moved: Floats) -> None:
    """Fill each block of `moved` with the source block, within reach, most like the target's.

    That is the shift s with the largest Σ target(x) · source(x + s) / √Σ source(x + s)².
    `padded` is the source with a margin of the reach.
    """
    products = np.empty(WIDTH, np.float32)
    squares = np.empty(WIDTH, np.float32)
    best = np.empty(ACROSS, np.float32)
    shifts = np.empty((ACROSS, 2), np.intp)
    for top in range(0, MATCHED_HEIGHT, BLOCK_HEIGHT):
        for block in range(ACROSS):
            best[block] = -1e9
        for dy in range(2 * REACH_Y + 1):
            for dx in range(2 * REACH_X + 1):
                for x in range(WIDTH):
                    product = square = np.float32(0)
                    for y in range(BLOCK_HEIGHT):
                        value = padded[np.uintp(top + y + dy), np.uintp(x + dx)]
                        product += value * target[np.uintp(top + y), x]
                        square += value * value
                    products[x], squares[x] = product, square
                for block in range(ACROSS):
                    product, square = np.float32(0), np.float32(1e-3)
                    for x in range(BLOCK_WIDTH):
                        product += products[block * BLOCK_WIDTH + x]
                        square += squares[block * BLOCK_WIDTH + x]
                    score = product * abs(product) / square
                    if score > best[block]:
                        best[block], shifts[block, 0], shifts[block, 1] = score, dy, dx
        for x in range(WIDTH):
            dy, dx = shifts[x // BLOCK_WIDTH, 0], shifts[x // BLOCK_WIDTH, 1]
            for y in range(top, top + BLOCK_HEIGHT):
                moved[y, x] = padded[y + dy, x + dx]
