"""Empirical mode decomposition."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from rffactory.core.errors import InputError
from rffactory.core.settings import Settings, validate
from rffactory.dsp.sift import sift


class Decomposition(Settings):
    max_imfs: int = Field(3, ge=1, le=32, description="IMFs kept, fastest first. Those that a record lacks are zero.")
    method: Literal["emd", "eemd", "ceemdan"] = Field(
        "emd", description="Plain sifting, or one of PyEMD's noise-assisted methods, which are far slower."
    )
    trials: int = Field(100, ge=1, le=10_000, description="Noisy copies that eemd and ceemdan average over.")


def emd(x: ArrayLike, max_imfs: int = 3, *, method: str = "emd", trials: int = 100) -> tuple[np.ndarray, np.ndarray]:
    """A real record's first intrinsic mode functions, (max_imfs, n), and the residue, (n,). They sum to `x`."""
    settings = validate(Decomposition, {"max_imfs": max_imfs, "method": method, "trials": trials})
    x = np.asarray(x)
    if x.ndim != 1 or x.dtype.kind not in "fiub":
        raise InputError(
            f"emd takes one row of real numbers, but got {x.dtype} of shape {x.shape}. "
            "For IQ, decompose x.real and x.imag apart."
        )
    if not np.isfinite(x).all():
        raise InputError("emd got a value that is NaN or infinite. Remove or replace it.")
    return decompose(x.astype(float), settings)


def decompose(x: np.ndarray, settings: Decomposition) -> tuple[np.ndarray, np.ndarray]:
    imfs = np.zeros((settings.max_imfs, len(x)))
    if len(x) > 4 and (peak := np.abs(x).max()):
        # The limits on sifting are absolute. A power of two brings any gain near 1, and rounds nothing.
        scale = 2.0 ** np.round(np.log2(peak * np.sqrt(np.mean((x / peak) ** 2))))
        if settings.method == "emd":
            sift(x / scale, imfs)
        elif np.ptp(x):
            _sift_with_noise(x / scale, imfs, settings)
        imfs *= scale
    return imfs, x - imfs.sum(axis=0)


def _sift_with_noise(x: np.ndarray, imfs: np.ndarray, settings: Decomposition) -> None:
    from PyEMD import CEEMDAN, EEMD

    ensemble = {"eemd": EEMD, "ceemdan": CEEMDAN}[settings.method](trials=settings.trials, parallel=False)
    ensemble.noise_seed(0)
    found = ensemble(x, max_imf=len(imfs))[:-1][: len(imfs)]  # its last row is what was left over
    imfs[: len(found)] = found
