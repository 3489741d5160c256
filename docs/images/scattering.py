"""Draws scattering.svg: `python scattering.py > scattering.svg`."""

import mscat
import numpy as np
from numpy.typing import NDArray

CELLS, SIDE, LEFT, TOP = 600, 190, 110, 30
SCALES = {"Fine wavelet": 1, "Middle wavelet": 5, "Coarse wavelet": 8}


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f"<text x='{x:.0f}' y='{y:.0f}' {style}>{words}</text>"


def panel(row: int, column: int, cells: NDArray[np.float64], values: NDArray[np.float64]) -> str:
    """The cells, from blue where the value is -1 to orange where it is 1."""
    grey, blue, orange = np.array([[215, 218, 224], [0, 90, 170], [213, 80, 0]])
    dots = []
    for (x, y), value in zip(cells, values.clip(-1, 1)):
        red, green, rest = (grey + abs(value) * ((orange if value > 0 else blue) - grey)).astype(int)
        place = f"cx='{LEFT + SIDE * (column + 0.5) + 42 * x:.0f}' cy='{TOP + 130 * row + 50 - 42 * y:.0f}'"
        dots.append(f"<circle {place} r='2' fill='#{red:02x}{green:02x}{rest:02x}'/>")
    return "".join(dots)


random = np.random.default_rng(0)
along = {"Two populations": random.choice([-1, 1], CELLS) + random.uniform(-0.4, 0.4, CELLS)}
along["A continuum"] = random.uniform(-1, 1, CELLS)
parts = [text(LEFT + SIDE * (column + 0.5), 18, title) for column, title in enumerate(["A marker", *SCALES])]
for row, (name, marker) in enumerate(along.items()):
    cells = np.column_stack([(marker - marker.mean()) / marker.std(), random.uniform(-0.5, 0.5, CELLS)])
    wavelets = mscat.wavelets(cells, knn=10)[:, 0, :]
    parts += [text(LEFT / 2, TOP + 130 * row + 54, name), panel(row, 0, cells, cells[:, 0] / 1.5)]
    parts.append(text(LEFT + SIDE / 2, TOP + 130 * row + 108, "mean 0, deviation 1", "fill='#5b6678'"))
    for column, scale in enumerate(SCALES.values(), 1):
        size = f"average size {np.abs(wavelets[:, scale]).mean():.2f}"
        parts.append(panel(row, column, cells, wavelets[:, scale] / 0.12))
        parts.append(text(LEFT + SIDE * (column + 0.5), TOP + 130 * row + 108, size, "fill='#5b6678'"))
parts.append(text(LEFT + 2 * SIDE, 296, "Simulated cells. Orange is above zero, and blue is below.", "fill='#5b6678'"))
print(
    "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 880 306' font-family='Helvetica, Arial, sans-serif' "
    f"font-size='13' text-anchor='middle'><rect width='880' height='306' fill='#fff'/>{''.join(parts)}</svg>"
)
