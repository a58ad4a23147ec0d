"""Three IMFs of unit-power noise, by PyEMD and by `rf.emd`, in turn on one core."""

import timeit
from functools import partial

import numpy as np
from PyEMD import EMD

import rffactory as rf

RECORDS = 3

if __name__ == "__main__":
    print("samples  PyEMD ms  ours ms  ratio  least ratio  largest difference")
    for length in 2 ** np.arange(10, 17):
        times, difference = [], 0.0
        for seed in range(RECORDS):
            x = np.random.default_rng([seed, length]).normal(size=length)
            x /= np.sqrt(np.mean(x**2))
            theirs, ours = partial(EMD().emd, x, max_imf=3), partial(rf.emd, x, max_imfs=3)
            difference = max(difference, np.abs(theirs() - np.vstack(ours())).max())
            times.append([min(timeit.repeat(work, number=1, repeat=2)) for work in (theirs, ours)])
        (slow, fast), least = np.mean(times, axis=0), min(slow / fast for slow, fast in times)
        print(
            f"{length:7}  {slow * 1e3:8.1f}  {fast * 1e3:7.2f}  {slow / fast:5.0f}  {least:11.0f}  {difference:18.0e}"
        )
