"""What an object looks like: a small grid of colours, and how often each cell is foreground.

A template is float32 of shape (rows, columns, 4), holding Y, U, V and that share, α. It is
stretched over a box given as centre x, centre y, width and height.
"""

import numpy as np

from streamseg.arrays import Floats, Mask, Planes, kernel

ROWS, COLUMNS = 16, 10

COLOUR_SCALE = 30.0
"""The difference |ΔY| + 2|ΔU| + 2|ΔV|, in grey levels, at which a cell is a half match."""

OFF_MASK = -0.4
"""The score of a cell that should be foreground and is not."""

HIDDEN = 0.25
"""The score of a cell behind another object: no evidence, so about that of a poor match."""

TAKEN = 128
"""In a mask, foreground that a nearer object accounts for."""


def new_template() -> Floats:
    return np.zeros((ROWS, COLUMNS, 4), np.float32)


def colour_difference(first: Floats, second: Floats) -> float:
    """Between two templates' mean colours, weighted as in `COLOUR_SCALE`."""
    y, u, v = np.abs(_mean_colour(first) - _mean_colour(second))
    return float(y + 2 * (u + v))


def _mean_colour(template: Floats) -> Floats:
    cells = template.reshape(-1, 4)
    colour: Floats = cells[:, 3] @ cells[:, :3] / (cells[:, 3].sum() + 1e-6)
    return colour


@kernel
def learn(
    template: Floats,
    planes: Planes,
    mask: Mask,
    x: float,
    y: float,
    w: float,
    h: float,
    rate: float,
) -> None:
    """α ← α + rate (foreground − α), and each colour is its mean with the same weights."""
    for row in range(ROWS):
        py = int(y + h * ((row + 0.5) / ROWS - 0.5))
        for column in range(COLUMNS):
            px = int(x + w * ((column + 0.5) / COLUMNS - 0.5))
            cell = template[row, column]
            cell[3] *= 1 - rate
            if 0 <= py < mask.shape[0] and 0 <= px < mask.shape[1] and mask[py, px]:
                cell[3] += rate
                for channel in range(3):
                    cell[channel] += (planes[channel, py, px] - cell[channel]) * rate / cell[3]


@kernel
def match(
    template: Floats, planes: Planes, mask: Mask, x: float, y: float, w: float, h: float
) -> float:
    """The α-weighted mean of the cells' scores: 1 / (1 + (difference / scale)²) on foreground."""
    total, weight = 0.0, 1e-6
    for row in range(ROWS):
        py = int(y + h * ((row + 0.5) / ROWS - 0.5))
        for column in range(COLUMNS):
            px = int(x + w * ((column + 0.5) / COLUMNS - 0.5))
            alpha = template[row, column, 3]
            weight += alpha
            if not (0 <= py < mask.shape[0] and 0 <= px < mask.shape[1]) or mask[py, px] == TAKEN:
                total += alpha * HIDDEN
            elif mask[py, px]:
                difference = (
                    abs(planes[0, py, px] - template[row, column, 0])
                    + 2 * abs(planes[1, py, px] - template[row, column, 1])
                    + 2 * abs(planes[2, py, px] - template[row, column, 2])
                ) / COLOUR_SCALE
                total += alpha / (1 + difference * difference)
            else:
                total += alpha * OFF_MASK
    return total / weight


@kernel
def locate(
    template: Floats,
    planes: Planes,
    mask: Mask,
    x: float,
    y: float,
    w: float,
    h: float,
    reach: float,
) -> tuple[float, float, float]:
    """The centre near (x, y) that maximises match − (distance / reach)² / 8, and its match."""
    best_x, best_y, best_match, best = x, y, 0.0, -np.inf
    step = reach / 2
    for _ in range(3):
        around_x, around_y = best_x, best_y
        span = 2 if best == -np.inf else 1
        for down in range(-span, span + 1):
            for across in range(-span, span + 1):
                at_x, at_y = around_x + across * step, around_y + down * step
                score = match(template, planes, mask, at_x, at_y, w, h)
                value = score - ((at_x - x) ** 2 + (at_y - y) ** 2) / (8 * reach * reach)
                if value > best:
                    best_x, best_y, best_match, best = at_x, at_y, score, value
        step /= 2
    return best_x, best_y, best_match


@kernel
def take(template: Floats, mask: Mask, x: float, y: float, w: float, h: float) -> None:
    """Mark as `TAKEN` the foreground under the cells with α above a half."""
    left, top = x - w / 2, y - h / 2
    for py in range(max(int(top + 0.5), 0), min(int(top + h + 0.5), mask.shape[0])):
        row = min(max(int((py + 0.5 - top) / h * ROWS), 0), ROWS - 1)
        for px in range(max(int(left + 0.5), 0), min(int(left + w + 0.5), mask.shape[1])):
            column = min(max(int((px + 0.5 - left) / w * COLUMNS), 0), COLUMNS - 1)
            if mask[py, px] and template[row, column, 3] > 0.5:
                mask[py, px] = TAKEN
