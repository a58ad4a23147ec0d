"""The drone paper's field test, simulated: each link at each distance and antenna angle, in Wi-Fi and Bluetooth."""

import math
from functools import lru_cache, partial

import numpy as np

from rffactory.core.seeds import stream
from rffactory.core.window import Window
from rffactory.dataset.catalog import Catalog
from rffactory.dataset.table import Drawer
from rffactory.dsp.mix import at_power
from rffactory.evaluation.field import Take
from rffactory.recipe.load import load_recipe
from rffactory.signals.base import render

NAME = "drone_field"
DISTANCES_M = (110, 340, 560, 670, 2000, 6000, 18_000)  # the paper's four, and on
ANTENNA_DBI = {0: 8.5, 90: -3.0, 180: -11.5}
SENT_DBM, POLARISATION_DB, NOISE_DBM, CARRIER_HZ = 20.0, 3.0, -94.5, 2.44e9
SEED = "field test"


def snr_db(distance_m: float, angle: int) -> float:
    """Over the receiver's own noise in 14 MHz, in free space."""
    loss = 20 * math.log10(4 * math.pi * distance_m * CARRIER_HZ / 299_792_458)
    return SENT_DBM - loss + ANTENNA_DBI[angle] - POLARISATION_DB - NOISE_DBM


def drone_drawer() -> Drawer:
    design = load_recipe("drone").design
    return Drawer(design, design.conditions, Catalog.load(None), {})


def simulated_takes() -> list[Take]:
    """A second of each. One second of traffic serves every link at a place, and is also that place's empty take."""
    drawer = drone_drawer()
    return [
        Take(
            f"{label} at {distance} m and {angle}°",
            label,
            {"distance": f"{distance} m", "angle": f"{angle}°"},
            partial(_heard, drawer, label, distance, angle),
        )
        for distance in DISTANCES_M
        for angle in ANTENNA_DBI
        for label in drawer.design.labels
    ]


def _second(drawer: Drawer, rate: float | None) -> Window:
    rate = rate or drawer.design.window.sample_rate
    return drawer.design.window.model_copy(update={"sample_rate": rate, "length": round(rate)})


@lru_cache(1)
def traffic_second(drawer: Drawer, *identity: str | int, rate: float | None = None) -> np.ndarray:
    """Over a floor of unit power, with one draw of the recipe's traffic."""
    rng = stream(SEED, *identity)
    while (drawn := drawer.noise("test", rng)).source != "traffic":
        pass
    return render(drawn.source, drawn.parameters, _second(drawer, rate), rng).iq


def link_second(
    drawer: Drawer, label: str, level_db: float, *identity: str | int, rate: float | None = None
) -> np.ndarray:
    """A link that no dataset holds, `level_db` over that floor."""
    rng = stream(SEED, label, *identity)
    [drawn] = drawer.example(label, int(rng.integers(2**40, 2**41)), "test").components
    return at_power(render(drawn.source, drawn.parameters, _second(drawer, rate), rng), 10 ** (level_db / 10)).iq


def _heard(drawer: Drawer, label: str, distance: int, angle: int) -> tuple[np.ndarray, float]:
    iq = traffic_second(drawer, distance, angle)
    if label not in drawer.design.background:
        iq = iq + link_second(drawer, label, snr_db(distance, angle), distance, angle)
    return iq, drawer.design.window.sample_rate
