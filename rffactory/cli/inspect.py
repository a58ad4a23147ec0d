"""`rffactory inspect`."""

from collections import Counter
from pathlib import Path
from typing import Any

from rffactory.cli.output import print_json, print_table
from rffactory.core.errors import InputError
from rffactory.core.units import show
from rffactory.dsp.emitters import own_signal, without_shadows
from rffactory.recordings.describe import describe, quick_survey
from rffactory.recordings.files import open_stated
from rffactory.recordings.recording import Recording, Stated
from rffactory.report import capture_plots

MAX_PRINTED = 12


def inspect_file(file: Path, stated: Stated, picture: Path, *, as_json: bool) -> None:
    if picture.suffix.lower() != ".png":
        raise InputError(f"--output: {picture} must end in .png.")
    recording = open_stated(file.expanduser(), stated)
    found = without_shadows(quick_survey(recording))
    if not found.has_only_lines and (own := own_signal(found)).steady:  # a signal that fills most or all of the time
        found = own
    picture.parent.mkdir(parents=True, exist_ok=True)
    picture.write_bytes(capture_plots.capture(recording, found.bursts))
    facts = describe(recording, found) | {"picture": str(picture)}
    if as_json:
        print_json(facts)
    else:
        _print_facts(facts, recording)


def _print_facts(facts: dict[str, Any], recording: Recording) -> None:
    centre, always, bursts = facts["center_frequency"], facts["always_on"], facts["bursts"]
    cut = sum(burst["at_edge"] for burst in bursts)
    labels = Counter(recording.rows.labels.tolist() if recording.rows else (n.label for n in recording.annotations))
    lines = {
        "Samples": f"{facts['samples']:,} of {facts['datatype']}, lasting {show(facts['duration_s'], 's')}",
        "Rate": show(facts["sample_rate"], "S/s"),
        "Centre": "not known" if centre is None else f"{centre / 1e6:.12g} MHz",
        "Power": f"{facts['power_dbfs']:.1f} dBFS, over a floor of {facts['noise_dbfs']:.1f}; peak {facts['peak']:.3g}",
        "Clipping": f"{facts['clipped_share']:.3%} of samples. Lower the gain." if facts["clipped_share"] else "none",
        "DC": f"{complex(*facts['dc']):.2g}",
        "Labels": ", ".join(f"{label or 'none'} ({count:,})" for label, count in labels.most_common(MAX_PRINTED)),
        "Always on": always and f"spurs, or a steady signal, within {_band(always)}",
        "Bursts": f"{len(bursts):,}" + (f", of which {cut:,} reach the band's edge" if cut else ""),
        "Check": " ".join(facts["doubts"]),
    }
    if facts["share_read"] < 1:
        lines["Sampled"] = f"The file is long, so all this is from {facts['share_read']:.1%} of it, spread evenly."
    print(facts["file"])
    for name, line in lines.items():
        if line:
            print(f"  {name:<10} {line}")
    if bursts:
        print()
        rows = [
            [
                f"{one['start_s']:.6f} s",
                show(one["end_s"] - one["start_s"], "s"),
                _band(one),
                show(one["bandwidth_hz"], "Hz"),
                f"{one['snr_db']:.0f} dB",
            ]
            for one in bursts[:MAX_PRINTED]
        ]
        print_table(["Start", "Duration", "Band", "Bandwidth", "SNR"], rows)
    if len(bursts) > MAX_PRINTED:
        print(f"and {len(bursts) - MAX_PRINTED:,} more; --json lists them all")
    print(f"\nPicture: {facts['picture']}")


def _band(burst: dict[str, float]) -> str:
    return f"{show(burst['low_hz'], 'Hz')} to {show(burst['high_hz'], 'Hz')}"
