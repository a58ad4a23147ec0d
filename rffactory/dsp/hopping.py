"""The orders in which a hopper visits its channels."""

from typing import Literal

import numpy as np
from numpy.random import Generator

from rffactory.dsp.coding import is_prime

Order = Literal["shuffled", "random", "rising", "step", "powers"]
RANDOM_HOPS = 4096


def hop_cycle(order: Order, channels: int, used: int | None, rng: Generator) -> np.ndarray:
    """Channel numbers from 0, which repeat. Each call is another unit, with a pattern of its own."""
    own = np.sort(rng.permutation(channels)[:used])
    count = len(own)
    if order == "shuffled":
        return rng.permutation(own)
    if order == "random":
        return rng.choice(own, RANDOM_HOPS)
    if order == "rising" or count < 3:
        return own
    # Links count modulo a prime, and pass over what is beyond their last channel.
    prime = next(filter(is_prime, range(count, 2 * count + 1)))
    if order == "step":
        places = np.arange(prime) * rng.integers(1, prime) % prime
        return own[places[places < count]]
    cycles = ([pow(root, power, prime) for power in range(prime - 1)] for root in range(2, prime))
    places = (np.array(next(cycle for cycle in cycles if len(set(cycle)) == prime - 1)) + rng.integers(prime)) % prime
    return own[places[places < count]]
