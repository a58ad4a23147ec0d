"""A CSV with a column of I and a column of Q, or one of real values. It is loaded whole."""

import csv
import math
import warnings
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from rffactory.core.errors import InputError, no_such
from rffactory.recordings.datatypes import datatype_of, parse_datatype
from rffactory.recordings.faults import empty, reading
from rffactory.recordings.formats.arrays import Array, ArraySamples, Index
from rffactory.recordings.formats.csv_form import NUMBER, Form, find_form, iq_columns
from rffactory.recordings.formats.delimited import cells, head
from rffactory.recordings.formats.loaded import Arrays, check_size, loaded
from rffactory.recordings.formats.names import tuning
from rffactory.recordings.recording import Recording, Stated
from rffactory.recordings.table import is_table

SUFFIXES = (".csv", ".tsv")
# Fewer rows than this, under headings that are not I and Q, are somebody's notes.
_MANY_ROWS = 64


def is_capture(path: Path) -> bool:
    """Whether a CSV holds samples, not labels or notes. One that cannot be told is taken, so that opening names it."""
    try:
        form = find_form(lines := head(path, errors="ignore"))
    except OSError:
        return True
    except csv.Error:
        return False
    if form is None or is_table(path):
        return not any(lines)
    if iq_columns(form.names):
        return True
    is_long = form.n_rows >= _MANY_ROWS
    return form.width <= 2 and is_long if form.names else form.above == 0 or is_long


def read(path: Path, stated: Stated) -> Recording:
    if is_table(path):
        raise InputError(f"{path}: this is a list of labelled files, not a capture. Give one of the files it lists.")
    with reading(path, "a CSV"):
        whole = loaded(_load, path, stated.variable, stated.datatype)
    values = whole["values"]
    array = Array(values.shape, values.dtype, partial(_fetch, path, stated.variable, stated.datatype))
    datatype = datatype_of(values.dtype, real=len(values) == 1)
    stored = ArraySamples(path, datatype, tuple((array, (row, None)) for row in range(len(values))))
    return Recording(path, (path,), datatype, *tuning(path, stated), f"columns {whole['columns']}", stored)


def _fetch(path: Path, variable: str | None, datatype: str | None, index: Index) -> np.ndarray:
    return loaded(_load, path, variable, datatype)["values"][index]


def _load(path: Path, variable: str | None, datatype: str | None) -> Arrays:
    """The `values`, as (1 or 2, samples), and the numbers of the `columns` that they were in."""
    check_size(path, path.stat().st_size, "as SigMF, NumPy or raw IQ")
    if (form := find_form(head(path))) is None:
        raise InputError(f"{path}: it holds no samples. Save I and Q as two columns of numbers.")
    named = _named_columns(path, form, variable)
    values = _parse(path, form, named)
    if not values.size:
        raise empty(path)
    if not named:
        values, named = _unnamed_columns(path, form, values)
    return {"values": _as_stored(values, datatype), "columns": np.array(named)}


def _named_columns(path: Path, form: Form, variable: str | None) -> list[int]:
    if variable is not None and form.names:
        wanted = [name.strip() for name in variable.split(",", 1)]
        if all(name in form.names for name in wanted):
            return [form.names.index(name) for name in wanted]
        if not iq_columns(form.names):
            missing = next(name for name in wanted if name not in form.names)
            raise InputError(f"{path}: `variable`: {no_such('column', missing, form.names)}")
    if form.width > 1 and form.names and not iq_columns(form.names):
        raise InputError(
            f"{path}: its columns ({', '.join(form.names)}) are not called I and Q. "
            "Rename them, or give `variable`: the names of I and Q with a comma between, or of one real column."
        )
    return iq_columns(form.names)


def _unnamed_columns(path: Path, form: Form, values: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """The first two, if there is nothing else but zeros. A first column that only rises is the time."""
    columns = list(range(form.width))
    while len(columns) > 2 and not values[columns[-1]].any():
        columns.pop()
    rises = len(columns) > 1 and values.shape[1] >= _MANY_ROWS and bool((np.diff(values[0]) > 0).all())
    if rises and len(columns) == 3:
        columns.pop(0)
    elif rises or len(columns) > 2:
        cause = "its first column looks like time, not I" if rises else f"it has {len(columns)} columns of numbers"
        raise InputError(f"{path}: {cause}. Add a header line that names them, with I and Q for the samples.")
    return values[columns], columns


def _parse(path: Path, form: Form, named: list[int]) -> np.ndarray:
    import pandas as pd

    columns = named or list(range(form.width))
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                path,
                encoding="utf-8-sig",
                sep=r"\s+" if form.delimiter == " " else form.delimiter,
                decimal=form.decimal,
                skiprows=form.above,
                skipinitialspace=True,
                header=None,
                dtype=dict.fromkeys(columns, float),
                keep_default_na=False,
                na_values=[""],
            ).dropna(how="all")
        values = frame[columns].to_numpy().T
        if np.isfinite(values).all() and frame.iloc[:, form.width :].isna().all(axis=None):
            return values
    except UnicodeDecodeError:
        raise
    except (ValueError, LookupError):
        pass
    return _parse_slowly(path, form, columns)


def _parse_slowly(path: Path, form: Form, columns: list[int]) -> np.ndarray:
    """For what pandas refuses: it finds the line at fault, and takes rows that are only untidy."""

    def numbers(line: int, row: list[str]) -> list[float]:
        if not max(columns) < len(row) <= form.width:
            raise InputError(
                f"{path}: line {line}: it has {len(row)} value{'s' * (len(row) > 1)}, where there should be "
                f"{form.width}. Mend or remove the line."
            )
        texts = [row[column].replace(form.decimal, ".").replace("\N{MINUS SIGN}", "-") for column in columns]
        for column, text in zip(columns, texts, strict=True):
            if "," in text or not NUMBER.fullmatch(text) or not math.isfinite(float(text)):
                raise InputError(f"{path}: line {line}: {row[column]!r} is not a sample. Mend or remove the line.")
        return [float(text) for text in texts]

    with path.open(encoding="utf-8-sig") as file:
        lines = islice(enumerate(file, 1), form.above, None)
        rows = ((number, cells(line, form.delimiter)) for number, line in lines if not line.startswith("# "))
        values = (value for number, row in rows if row and tuple(row) != form.names for value in numbers(number, row))
        return np.fromiter(values, float).reshape(-1, len(columns)).T


def _as_stored(values: np.ndarray, stated: str | None) -> np.ndarray:
    """Whole numbers are a receiver's counts: of the stated type if they fit it, or else of 16 bits."""
    scalars = [parse_datatype(name).scalar.newbyteorder("=") for name in (stated, "ci16") if name]
    if scalars[0].kind != "f" and (values == np.rint(values)).all():
        for scalar in scalars:
            if np.iinfo(scalar).min <= values.min() and values.max() <= np.iinfo(scalar).max:
                return values.astype(scalar, order="C")
    with np.errstate(over="ignore"):
        return values.astype(np.float32, order="C")
