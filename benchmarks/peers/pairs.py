"""The pairs in which the peer has an environment of its own."""

import json
import os
import resource
import shutil
import subprocess
import time
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from common import Rates, line

import rffactory as rf
from peers import ours, work
from rffactory.dsp.mix import white_noise

BUILT, PEER_BUILT, LOADED = 100_000, 3200, 2048
FILES_EACH, PIECES, PIECE = 5, 8, 763 * work.WINDOW  # 500 million samples in all
_SCRIPT = Path(__file__).with_name("theirs.py")


def _whole(command: list[Any], given: str = "") -> np.ndarray:
    """A command's seconds: by the clock, and of the processor."""
    subprocess.run("sync")  # so that it does not wait for the last one's writes
    before, began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    if (done := subprocess.run(list(map(str, command)), input=given, text=True, capture_output=True)).returncode:
        raise SystemExit(done.stdout + done.stderr)
    return np.array([time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before])


def _commands(case: str, samples: int, own: np.ndarray, theirs: np.ndarray) -> Rates:
    times = "{:.1f} s ({:.1f} of the processor)"
    return Rates(f"{case}: {times.format(*own)} and {times.format(*theirs)}", samples / own[0], samples / theirs[0])


@dataclass
class Pairs:
    environment: Path
    scratch: Path

    @cached_property
    def _peer(self) -> subprocess.Popen[str]:
        """It ends with its input. Its allocator keeps freed memory, as ours does."""
        kept = os.environ | {"MALLOC_TRIM_THRESHOLD_": str(2**30), "MALLOC_MMAP_THRESHOLD_": str(2**25)}
        return subprocess.Popen(self._theirs, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=kept)

    @property
    def _theirs(self) -> list[Path]:
        return [self.environment / "bin" / "python", _SCRIPT]

    def _ask(self, *request: object) -> Any:
        print(json.dumps(request, default=str), file=self._peer.stdin, flush=True)
        work.require(answer := self._peer.stdout.readline(), "the peer has stopped")
        return json.loads(answer)

    def _run(self, recipe: dict[str, Any], until: str) -> np.ndarray:
        """Into an empty `scratch/ours`."""
        shutil.rmtree(self.scratch / "ours", ignore_errors=True)
        file = ours.saved(recipe, self.scratch / "ours.yaml")
        return _whole(line("run", file, "--data", self.scratch, "--workers", 1, "--until", until))

    def generate(self, level: int) -> list[Rates]:
        """Each side's better of two passes over the cases, since the worst case is otherwise the most disturbed one."""
        cases = list(product(work.FAMILIES, work.LENGTHS))
        rates = [(ours.generate(*case, level), self._ask("generate", *case, level)) for case in 2 * cases]
        best = np.reshape(rates, (2, len(cases), 2)).max(axis=0)
        return [Rates("{}, {:,}".format(*case), *pair) for case, pair in zip(cases, best, strict=True)]

    def ofdm(self) -> list[Rates]:
        return [Rates("16-QAM", ours.ofdm(), self._ask("ofdm"))]

    def build(self) -> list[Rates]:
        """TorchSig writes one batch and then `PEER_BUILT` examples, and the line through those times is extended."""
        recipe, folder = partial(ours.simulated, work.FAMILIES, work.WINDOW), self.scratch / "theirs"
        own = [self._run(recipe(count), "mixed") for count in (400, BUILT)][-1]
        dataset = rf.open_dataset(self.scratch / "ours")
        work.require(len(dataset) == BUILT and dataset.is_stored("raw") and dataset.is_stored("mixed"), "too few rows")
        work.check_examples(dataset.mixed[:: BUILT // work.BATCH])
        shutil.rmtree(self.scratch / "ours")
        counts = (work.BATCH, work.BATCH, PEER_BUILT)
        _, few, many = (_whole(self._theirs, json.dumps(["write", str(folder), count])) for count in counts)
        self._ask("check_written", folder, PEER_BUILT)
        theirs = few + (many - few) * (BUILT - work.BATCH) / (PEER_BUILT - work.BATCH)
        return [_commands(f"{BUILT:,} examples", BUILT * work.WINDOW, own, theirs)]

    def load(self) -> list[Rates]:
        self._run(ours.simulated(work.FAMILIES, work.WINDOW, LOADED), "mixed")
        self._ask("write", folder := self.scratch / "loaded", LOADED)
        own = ours.load(self.scratch / "ours", LOADED)
        return [Rates(f"batches of {work.BATCH}", own, self._ask("load", folder, LOADED))]

    def ingest(self) -> list[Rates]:
        for pieces, piece in ((1, 32 * work.WINDOW), (PIECES, PIECE)):  # the first is to warm up
            samples = _record(captures := self.scratch / "captures", pieces, piece)
            own = self._ingest_ours(captures, samples // work.WINDOW)
            theirs = self._ingest_theirs(captures, samples // work.WINDOW)
            shutil.rmtree(captures)
        return [_commands(f"{samples / 1e6:.0f} MS", samples, own, theirs)]

    def _ingest_ours(self, captures: Path, windows: int) -> np.ndarray:
        seconds, dataset = self._run(ours.recorded(captures, windows), "raw"), rf.open_dataset(self.scratch / "ours")
        table = dataset.examples.drop_duplicates(["source", "start_sample"])
        work.require(len(table) == windows and dataset.is_stored("raw"), f"we wrote {len(table):,} different windows")
        _check_window(dataset.raw[0], Path(table["source"][0]), table["start_sample"][0])
        shutil.rmtree(self.scratch / "ours")
        return seconds

    def _ingest_theirs(self, captures: Path, windows: int) -> np.ndarray:
        options = ["--window", work.WINDOW, "--stride", work.WINDOW, "--split", "0.6,0.2,0.2"]
        options += ["--labels", "dirname", "--repr", "complex", "--output", folder := self.scratch / "windows"]
        seconds = _whole([self.environment / "bin" / "iqforge", "build", captures, *options])
        splits = json.loads((folder / "manifest.json").read_text())["splits"]
        work.require(sum(split["count"] for split in splits.values()) == windows, "iqforge wrote too few windows")
        first = captures / min(record["id"] for record in splits["train"]["records"])
        _check_window(np.load(folder / splits["train"]["shards"][0], mmap_mode="r")[0], first, 0)
        shutil.rmtree(folder)
        return seconds


def _record(folder: Path, pieces: int, piece: int) -> int:
    """Each family in a folder of 16-bit SigMF files, in bursts, with noise that never repeats. Returns the samples."""
    rng, described = np.random.default_rng(0), {"core:datatype": "ci16_le", "core:sample_rate": work.RATE}
    meta = {"global": described | {"core:version": "1.2.0"}, "captures": [{"core:sample_start": 0}], "annotations": []}
    for family, settings in ours.SIGNALS.items():
        (folder / family).mkdir(parents=True)
        lowest = {name: one["uniform"][0] for name, one in settings.items() if isinstance(one, dict)}
        bursts = 3000 * rf.simulate(family, sample_rate=work.RATE, length=piece, duration=2e-3, period=4e-3, **lowest)
        for number in range(FILES_EACH):
            (folder / family / f"{number}.sigmf-meta").write_text(json.dumps(meta))
            with (folder / family / f"{number}.sigmf-data").open("wb") as file:
                for _ in range(pieces):
                    (bursts + 300 * white_noise(piece, rng)).view(np.float32).astype("<i2").tofile(file)
    return len(ours.SIGNALS) * FILES_EACH * pieces * piece


def _check_window(window: np.ndarray, file: Path, start: int) -> None:
    """That it is the file's samples, scaled."""
    recorded = rf.open_recording(file)[start : start + work.WINDOW]
    gain = np.linalg.norm(window) / np.linalg.norm(recorded)
    work.require(np.allclose(window, gain * recorded, atol=1e-4), f"a window is not that of {file}")
