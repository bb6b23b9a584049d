"""The conformal map from the outside of the unit circle to the outside of a section.

A Karman-Trefftz map opens the trailing edge's corner and leaves a near-circle, which the
Theodorsen-Garrick iteration then fits with a Laurent series.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Complex

MODES = 256
ITERATIONS = 200


class ConformalMap(NamedTuple):
    tail: complex  # the image of zeta = 1
    focus: complex  # the map's other singular point, inside the nose
    exponent: float  # 2 - trailing-edge angle / pi
    centre: complex  # of the near-circle
    series: Complex[np.ndarray, " modes"]

    def __call__(self, zeta: Complex[np.ndarray, "*shape"]) -> Complex[np.ndarray, "*shape"]:
        near = self.centre + zeta * np.exp(np.polynomial.polynomial.polyval(1 / zeta, self.series))
        ratio = ((near - 1) / (near + 1)) ** self.exponent
        return (self.tail - ratio * self.focus) / (1 - ratio)


def fit_map(outline: Complex[np.ndarray, " points"]) -> ConformalMap:
    """Fit an outline that runs anticlockwise from a sharp trailing edge and back to it."""
    tail, surface = outline[0], outline[1:-1]
    nose = np.argmax(abs(surface - tail))
    focus = (surface[nose] + _circumcentre(*surface[nose - 1 : nose + 2])) / 2
    exponent = 2 - np.angle((surface[-1] - tail) / (surface[0] - tail)) / np.pi

    ratio = (surface - tail) / (surface - focus)
    turn = np.unwrap(np.angle(ratio))
    turn -= 2 * np.pi * np.round(turn[nose] / (2 * np.pi))  # the branch that is 0 far upstream
    root = np.exp((np.log(abs(ratio)) + 1j * turn) / exponent)
    near = np.concatenate([[1], (1 + root) / (1 - root)])
    centre = complex(
        np.ptp(near.real) / 2 + near.real.min(), np.ptp(near.imag) / 2 + near.imag.min()
    )
    bearing, log_radius = np.unwrap(np.angle(near - centre)), np.log(abs(near - centre))

    angle = np.linspace(0, 2 * np.pi, 2 * MODES, endpoint=False)
    shift = np.full_like(angle, bearing[0])
    for _ in range(ITERATIONS):
        sampled = np.interp(angle + shift, bearing, log_radius, period=2 * np.pi)
        series = 2 * np.fft.ifft(sampled)[:MODES]
        series[0] /= 2
        series[0] += 1j * (bearing[0] - series.sum().imag)  # zeta = 1 lands on the trailing edge
        shift = (shift + np.fft.fft(series, 2 * MODES).imag) / 2
    return ConformalMap(tail, focus, exponent, centre, series)


def _circumcentre(a: complex, b: complex, c: complex) -> complex:
    w = (c - a) / (b - a)
    return a + (b - a) * (w - abs(w) ** 2) / (2j * w.imag)
