"""The `raw`, `mixed` and `features` assets: one kind of stage, with one writer."""

from collections.abc import Callable

from rffactory.assets.stage import Work, Written
from rffactory.dataset.dataset import Dataset
from rffactory.dataset.writer import write_array


def write_raw(work: Work) -> Written:
    """One clean IQ vector per example, simulated or cut from a recording, after the channel."""
    from rffactory.report import example_plots

    return _write(work, lambda dataset: example_plots.raw(dataset, work.folder))


def write_mixed(work: Work) -> Written:
    """One normalised IQ vector per example, with noise at its SNR."""
    from rffactory.report import example_plots

    return _write(work, example_plots.mixed)


def write_feature(work: Work) -> Written:
    """One array per example, computed from its mixed vector: what a model takes in."""
    from rffactory.report import example_plots

    feature = work.stage.array and work.stage.array.feature
    assert feature
    return _write(work, lambda dataset: example_plots.features(dataset, feature))


def _write(work: Work, draw: Callable[[Dataset], bytes]) -> Written:
    stage, dataset = work.stage, work.build.dataset()
    assert stage.array
    manifest = write_array(dataset, stage.array, work.folder, work.compute.map, keep=stage.keep)
    shape = " x ".join(map(str, stage.array.row_shape))
    return Written({"examples": len(dataset), "shape": shape, "stored": stage.keep}, draw(dataset), manifest)
