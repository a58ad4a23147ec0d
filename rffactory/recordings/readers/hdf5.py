"""HDF5: any array of samples, RadioML 2018's layout, or a file of Digital RF."""

from pathlib import Path

from rffactory.core.errors import InputError
from rffactory.recordings.faults import reading
from rffactory.recordings.formats.digital_rf import PROPERTIES, read_channel, read_file
from rffactory.recordings.formats.h5 import contents
from rffactory.recordings.formats.names import tuning
from rffactory.recordings.formats.radioml import is_radioml, read_radioml
from rffactory.recordings.formats.spellings import CENTRE_NAMES, RATE_NAMES
from rffactory.recordings.formats.variables import from_arrays, nearest_fact, read_facts
from rffactory.recordings.recording import Recording, Stated

SUFFIXES = (".h5", ".hdf5", ".hdf", ".he5")


def read(path: Path, stated: Stated) -> Recording:
    if path.name == PROPERTIES:
        return read_channel(path, stated)
    if path.name == "dmd_properties.h5" or path.name.startswith("metadata@"):
        raise InputError(f"{path}: this is Digital RF's metadata, not its samples. Give the channel's folder.")
    with reading(path, "HDF5"):
        arrays, attributes = contents(path)
        if {"rf_data", "rf_data_index"} <= arrays.keys():
            return read_file(path, stated)
        if not is_radioml(arrays):
            return from_arrays(path, arrays, stated, attributes)
        facts = read_facts(arrays, attributes)
        rate, centre = (nearest_fact(path, facts, names, None, "X") for names in (RATE_NAMES, CENTRE_NAMES))
        return read_radioml(path, arrays, tuning(path, stated, rate, centre))
