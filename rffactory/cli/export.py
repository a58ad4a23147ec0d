"""`rffactory export`."""

from pathlib import Path

from rffactory.cli.output import print_json
from rffactory.core.units import show
from rffactory.exports.export import export


def export_to(
    source: Path, output: Path, *, format: str | None, split: str | None, array: str | None, as_json: bool
) -> None:
    done = export(source, output, format=format, split=split, array=array)
    if as_json:
        return print_json(done)
    print(f"Wrote {' and '.join(done['files'])} ({show(done['bytes'], 'B')}).")
    if done["format"] != "onnx":
        return print(f"It holds {done['rows']:,} rows of {done['array']}, in {len(done['classes']):,} classes.")
    shape = ", ".join(map(str, done["shape"]))
    print(f"It takes `{done['input']}` of shape (batch, {shape}), and gives `probabilities`.")
    print(f"In ONNX Runtime they are within {done['difference']:.1g} of PyTorch's.")
    if done["input"] != "iq":
        print("ONNX cannot express the feature step. The metadata describes it, and the .npz holds an example of it.")
