"""Opening many captures, with the faults of all of them in one message."""

from pathlib import Path

from rffactory.core.errors import InputError, raise_together
from rffactory.recordings.faults import merge_alike
from rffactory.recordings.files import open_stated
from rffactory.recordings.index import faults_within
from rffactory.recordings.recording import Recording, Stated


def open_all(files: list[tuple[Path, Stated]]) -> list[Recording]:
    opened, problems = [], []
    for path, stated in files:
        try:
            opened.append(open_stated(path, stated))
        except InputError as error:
            problems.append(str(error))
    raise_together(merge_alike(problems + faults_within(opened if problems else [])))
    return opened
