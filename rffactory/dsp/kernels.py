"""How the searches for bursts are compiled.

They are written as plain loops, since each array expression takes a second or so to compile.
"""

import numba

compiled = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "nnan", "nsz"})
