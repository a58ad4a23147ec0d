import io
from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image

from rffactory.report.canvas import COLOURS, MAX_LINES, legend, picture, tile

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
PROTANOPIA = [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]]
DEUTERANOPIA = [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]]


@pytest.mark.parametrize("sight", [PROTANOPIA, DEUTERANOPIA])
def test_the_colours_stay_apart_for_the_colour_blind(sight):
    def least_distance(colours):
        seen = np.clip(np.array([*map(to_rgb, colours)]) ** 2.2 @ np.transpose(sight), 0, 1) ** (1 / 2.2)
        return min(np.linalg.norm(one - other) for one, other in combinations(seen, 2))

    assert least_distance(COLOURS) > 0.15 > least_distance(["#B05A28", "#5A8228"])


def test_lines_differ_without_their_colours_and_the_longest_legend_is_whole():
    drawn = []

    @picture
    def draw():
        figure, panel = tile(title="Title")
        panel.plot(np.eye(MAX_LINES))
        legend(panel, panel.lines, [f"{number}{'x' * 80}" for number in range(MAX_LINES)])
        drawn.append(panel)
        return figure

    image, [panel] = Image.open(io.BytesIO(draw())), drawn
    assert len({(line.get_marker(), line.get_linestyle()) for line in panel.lines}) == MAX_LINES
    ink = panel.get_tightbbox()
    assert image.height == pytest.approx(ink.height, abs=15)
    assert ink.y1 < panel.figure.bbox.height
