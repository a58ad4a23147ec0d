"""What can be wrong with a capture, and how the user is told."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from rffactory.core.errors import InputError
from rffactory.recordings.datatypes import Datatype

# The square of a sample must fit in float32 after an FFT. No receiver gives more; misread integers do.
MAX_MAGNITUDE = 1e12
MOST_NAMED = 9


def check_samples(iq: np.ndarray, name: str, *, first: int = 0) -> None:
    values = iq.view(np.float32)
    with np.errstate(all="ignore"):
        if np.vdot(values, values) <= MAX_MAGNITUDE**2:
            return
        sound = np.abs(values) <= MAX_MAGNITUDE
    if not sound.all():
        index = int(sound.argmin()) // 2
        raise InputError(
            f"{name}: sample {first + index} is {iq[index]:.3g}, which no receiver gives. "
            "Check the datatype, or cut out the damaged part."
        )


def count_samples(path: Path, n_bytes: int, datatype: Datatype, channels: int = 1) -> int:
    count, spare = divmod(n_bytes, datatype.sample_bytes * channels)
    if n_bytes <= 0:
        raise empty(path)
    if spare:
        raise InputError(
            f"{path}: the file is cut off: it ends {spare} byte{'s' * (spare > 1)} into a {datatype.name} sample. "
            "Check the datatype; then copy the whole file again, or trim that much from its end."
        )
    return count


def empty(path: Path) -> InputError:
    return InputError(f"{path}: the file is empty: it holds no samples. Record it again, or remove it.")


def cut_off(path: Path, evidence: str) -> InputError:
    return InputError(f"{path}: the file is cut off: {evidence}. Copy the whole file again.")


@contextmanager
def reading(path: Path, form: str = "a capture") -> Iterator[None]:
    """Name the file when it cannot be read. The formats' libraries raise every kind of exception for damage."""
    try:
        yield
    except InputError:
        raise
    except MemoryError:
        raise InputError(f"{path}: there is not enough memory to read it. Save it as SigMF or raw IQ.") from None
    except UnicodeDecodeError:
        if path.suffix.lower() in (".csv", ".tsv", ".txt", ".json"):
            raise InputError(f"{path}: the file is not UTF-8 text. Save it as UTF-8 (in Excel, CSV UTF-8).") from None
        raise _damaged(path, form, "a name in it is not text") from None
    except Exception as error:
        if isinstance(error, OSError) and error.errno and error.filename:
            raise InputError(f"{path}: cannot be read: {error.strerror}. Check the file and its permissions.") from None
        raise _damaged(path, form, str(error).strip().partition("\n")[0][:150] or type(error).__name__) from None


def _damaged(path: Path, form: str, detail: str) -> InputError:
    return InputError(
        f"{path}: cannot be read as {form}: it is damaged or cut off ({detail.rstrip('.')}). Copy or save it again."
    )


def require(path: Path, **known: object) -> None:
    """Ask for whichever of `sample_rate` and `datatype` is `None`; a guess would be silently wrong."""
    examples = {"sample_rate": "250 kHz", "datatype": "cf32, ci16, ci8 or cu8"}
    if missing := [name for name, value in known.items() if value is None]:
        asks = " and ".join(f"`{name}` (--{name.replace('_', '-')}; such as {examples[name]})" for name in missing)
        raise InputError(f"{path}: the file does not say its {' or '.join(missing).replace('_', ' ')}. Give {asks}.")


def merge_alike(problems: list[str]) -> list[str]:
    """Faults of the form `file: cause`. Those that differ only in their numbers share one line."""
    alike: dict[str, list[str]] = {}
    for problem in dict.fromkeys(problems):
        alike.setdefault(re.sub(r"\S*(\d|\bnan)\S*", "", problem.partition(": ")[2]), []).append(problem)
    return [own[0] + _likewise([problem.partition(": ")[0] for problem in own]) for own in alike.values()]


def _likewise(files: list[str]) -> str:
    """Names all but the first, less the folder that they share."""
    shared = os.path.commonprefix(files).rfind(os.sep) + 1  # noqa: RUF071
    others = [file[shared:] for file in files[1:]]
    more = f" and {len(others) - MOST_NAMED} more" if len(others) > MOST_NAMED else ""
    return f" Likewise {', '.join(others[:MOST_NAMED])}{more}." if others else ""
