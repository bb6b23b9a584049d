"""An animation of the vorticity around a foil."""

import io

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colorizer import Colorizer, ColorizingArtist
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from PIL import Image

from jaxfoil.design.case import Problem
from jaxfoil.report.panel import drawing
from jaxfoil.solvers.outcome import Fields

AHEAD, BEHIND = 1.2, 4.5  # chords in view, from the foil's mean position
LOOP_MS = 1600


@drawing()
def as_gif(fields: Fields, problem: Problem) -> bytes:
    chord, channel = problem.foil.chord, problem.case.channel
    middle = float(fields.nodes_m[:, 0, 0].mean())
    across = problem.swept_heights() + chord * np.array([-1, 1])
    across = across.clip(-channel.width / 2, channel.width / 2) if channel else across
    figure = Figure(figsize=(8, 4.4), dpi=100, layout="constrained")
    canvas, axes = FigureCanvasAgg(figure), figure.subplots()
    along = middle - AHEAD * chord, middle + BEHIND * chord
    axes.set(xlim=along, ylim=across, xlabel="x (m)", ylabel="y (m)", aspect="equal")
    # The boundary layer's vorticity is hundreds of times the wake's, so the speed sets the scale.
    speed = np.hypot(*fields.velocity_m_s[:, :, 0].swapaxes(0, 1)).max()
    speed = max(speed, np.median(fields.velocity_m_s[:, 0, -1]))
    colours = Colorizer("RdBu_r", CenteredNorm(halfrange=5 * speed / chord))
    label = "Vorticity, anticlockwise (1/s)"
    figure.colorbar(ColorizingArtist(colours), ax=axes, label=label, extend="both", shrink=0.7)
    title = axes.set_title(" ")
    canvas.draw()
    empty, frames = canvas.copy_from_bbox(figure.bbox), []
    for time, nodes, vorticity in zip(fields.time_s, fields.nodes_m, fields.vorticity, strict=True):
        title.set_text(f"t = {time:.5g} s")
        wake = axes.pcolormesh(*nodes, on_nodes(vorticity), shading="gouraud", colorizer=colours)
        canvas.restore_region(empty)
        for artist in (wake, *axes.fill(*nodes[:, 0], "black"), *axes.spines.values(), title):
            axes.draw_artist(artist)
        frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
    palette = frames[-1].quantize()
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    file, duration = io.BytesIO(), max(LOOP_MS // len(frames), 20)
    first.save(file, "GIF", append_images=rest, duration=duration, loop=0, optimize=False)
    return file.getvalue()


def on_nodes(cells: np.ndarray) -> np.ndarray:
    padded = np.pad(np.pad(cells, ((1, 1), (0, 0)), "edge"), ((0, 0), (1, 1)), "wrap")
    return (padded[1:, 1:] + padded[1:, :-1] + padded[:-1, 1:] + padded[:-1, :-1]) / 4
