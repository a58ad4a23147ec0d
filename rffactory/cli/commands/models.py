"""The commands that use a trained model, and the one that exports it or its data."""

from pathlib import Path
from typing import Annotated

import typer

from rffactory.cli.commands.options import (
    USUAL_DATA,
    Channel,
    Data,
    Datatype,
    Json,
    Plugins,
    SampleRate,
    Variable,
    stated,
)

ModelFolder = Annotated[Path, typer.Argument(metavar="MODEL", help="A model folder, such as data/demo/models/best.")]
FalseAlarms = Annotated[
    float | None, typer.Option(metavar="N", help="False alarms allowed in an hour of background. Default: 6.")
]
ClosedSet = Annotated[bool, typer.Option("--closed-set", help="Give a signal its nearest class, and never unknown.")]


def predict(
    model: ModelFolder,
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="Captures, or folders of them.")],
    sample_rate: SampleRate = None,
    datatype: Datatype = None,
    variable: Variable = None,
    channel: Channel = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A new .csv or .json for the detections.")
    ] = None,
    sigmf: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each capture here as SigMF, with its detections.")
    ] = None,
    false_alarms: Annotated[
        float | None,
        typer.Option(
            metavar="N",
            help="False alarms allowed in an hour of background. Default: 6, or one in a hundred short captures.",
        ),
    ] = None,
    closed_set: ClosedSet = False,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Classify captures with a trained model."""
    from rffactory.cli.predict import predict_files

    said = stated(sample_rate=sample_rate, datatype=datatype, variable=variable, channel=channel)
    predict_files(
        model,
        files,
        said,
        output=output,
        sigmf=sigmf,
        false_alarms=false_alarms,
        closed_set=closed_set,
        as_json=as_json,
    )


def live(
    model: ModelFolder,
    source: Annotated[
        str,
        typer.Argument(metavar="SOURCE", help="- for standard input, tcp://HOST:PORT, a named pipe, or a capture."),
    ] = "-",
    sample_rate: SampleRate = None,
    datatype: Datatype = None,
    center_frequency: Annotated[
        str | None, typer.Option(metavar="HZ", help="Where the radio is tuned, for the page's axis.")
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The page's port, on 127.0.0.1. 0: any.")
    ] = 8300,
    false_alarms: FalseAlarms = None,
    closed_set: ClosedSet = False,
    plugins: Plugins = None,
) -> None:
    """Listen to a radio, with a JSON line each second and a page."""
    from rffactory.cli.live import run_live

    said = stated(sample_rate=sample_rate, datatype=datatype, center_frequency=center_frequency)
    run_live(model, source, said, port=port, false_alarms=false_alarms, closed_set=closed_set)


def evaluate(
    model: ModelFolder,
    labels: Annotated[
        Path, typer.Argument(metavar="LABELS", help="A CSV of files and labels, or drone_field for a simulated test.")
    ],
    by: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Score each value of this column. Repeatable.")
    ] = None,
    sample_rate: SampleRate = None,
    datatype: Datatype = None,
    variable: Variable = None,
    channel: Channel = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", help="For the report. Default: in the data folder, under evaluations/."
        ),
    ] = None,
    data: Data = USUAL_DATA,
    false_alarms: FalseAlarms = None,
    closed_set: ClosedSet = False,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Score a model on labelled captures, per window and per second."""
    from rffactory.cli.evaluate import evaluate_captures

    said = stated(sample_rate=sample_rate, datatype=datatype, variable=variable, channel=channel)
    evaluate_captures(
        model,
        labels,
        by or [],
        said,
        output,
        data=data,
        false_alarms=false_alarms,
        closed_set=closed_set,
        as_json=as_json,
    )


def export(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="A built <data>/<recipe>, or a model folder.")],
    output: Annotated[Path, typer.Argument(metavar="OUTPUT", help="A new .h5, .sigmf, .sigmf-meta, .json or .onnx.")],
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="hdf5, sigmf, coco or onnx, where OUTPUT doesn't say.")
    ] = None,
    split: Annotated[str | None, typer.Option(metavar="NAME", help="train, val or test. Default: all.")] = None,
    array: Annotated[str | None, typer.Option(metavar="NAME", help="mixed (the default), raw, or a feature.")] = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Write a dataset as HDF5, SigMF or COCO, or a model as ONNX."""
    from rffactory.cli.export import export_to

    export_to(source, output, format=format, split=split, array=array, as_json=as_json)
