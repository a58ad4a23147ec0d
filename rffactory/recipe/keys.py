"""Every key of a recipe but the parts' own settings. The parsers, the reference and the JSON Schema all read these.

A model's title and docstring head its table in the reference. They link to the manual as pages in `docs/` would.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from rffactory.channel.common.presets import PRESETS
from rffactory.core.errors import Key
from rffactory.core.registry import FEATURES, IMPAIRMENTS, MODELS, SIGNALS
from rffactory.core.settings import S, Settings, fold, validate
from rffactory.core.units import Decibels, Duration, Hertz
from rffactory.core.window import Window
from rffactory.recipe.forms import (
    Among,
    Drawn,
    Either,
    Keys,
    Kind,
    ListOf,
    Named,
    OneOrMore,
    SettingsOf,
    fields_of,
    form_of,
)
from rffactory.recipe.schema import Paper, SnrDefinition
from rffactory.recordings.crop import Crop
from rffactory.recordings.labels import Origin

MAX_EXAMPLES = 10_000_000
USUAL_SPLIT = {"train": 0.6, "val": 0.2, "test": 0.2}
CHECKS_OF_DATA = (
    "classes_in_every_split",
    "nothing_silent_or_broken",
    "snr_matches_label",
    "energy_in_bursts",
    "recordings_clean_enough",
    "bursts_within_band",
    "no_sample_in_two_splits",
    "no_content_under_two_labels",
    "no_shortcut",
    "varied_surroundings",
)
CHECKS = (*CHECKS_OF_DATA, "not_collapsed", "holds_under_stress")
OF_START = "start."
"""In a sweep, before a setting of the model that the varied one starts from."""
RECORDED_NOISE = ("label", "time")
"""The settings on choosing bursts that recorded noise takes too."""

Emitters = Annotated[int, Field(ge=1, le=64)]
Score = Annotated[float, Field(ge=0, le=1)]
_LISTED = BeforeValidator(lambda given: given if isinstance(given, list) else [given])
_Names = Annotated[Any, OneOrMore(str)]
_Snrs = Annotated[Any, Drawn(Either(Decibels, Literal["clean"]))]
_Share = Annotated[float, Either(Annotated[float, Field(ge=0)], Named(OneOrMore(str)))]
_Method = Annotated[Literal["tsne", "umap"], BeforeValidator(lambda name: fold(name).replace("_", ""))]
_DECIMATOR = Crop.model_fields["decimator"]


def read_keys(model: type[S], data: Mapping[str, Any], key: Key = ()) -> S:
    """Those of `data`'s keys that `model` has. The others are the caller's to check."""
    return validate(model, data, key, beside=data)


class SourceKeys(Settings):
    simulate: Annotated[Any, Kind(SIGNALS)] = Field(None, description="The signal to simulate.")
    recordings: _Names = Field(None, description="Files, folders, globs or a CSV of labels, relative to the recipe.")


class TogetherKeys(Settings):
    one_of: Annotated[Any, ListOf(SettingsOf(SIGNALS))] = Field(
        None, description="Settings that go together. Each example draws one entry."
    )


class Treatment(Settings):
    clean: bool = Field(True, description="Cut the bursts free of the receiver's DC, spurs and noise.")
    retune: bool | None = Field(None, description="Move each example to a random carrier. Default: as `clean`.")
    vectors: bool = Field(False, description="Cut it into windows end to end, and find bursts by their energy alone.")
    imported: bool = Field(False, description="Take the rows of a set that is already mixed, as they are.")


class ComponentKeys(SourceKeys, title="Component"):
    """A simulated signal with [its settings](#signals), or recordings with [theirs](#recordings)."""

    gain_db: Annotated[Any, Drawn(Decibels)] = Field(0, description="Added to the example's SNR, for this source.")


class NoiseKeys(SourceKeys, title="Noise"):
    """Any [signal](#signals), or [recordings](#recordings), which are used uncleaned. A bare word is its `kind`."""

    kind: Annotated[Any, Kind(SIGNALS)] = Field(None, description="The same as `simulate`.")
    weight: float = Field(1.0, gt=0, le=1e9, description="How often it is drawn, beside the other noises.")


class ImpairmentKeys(Settings, title="Impairment"):
    """A kind and [its settings](#impairments). A bare word is its `kind`."""

    kind: Annotated[Any, Kind(IMPAIRMENTS, PRESETS)] = Field(
        None, description="A preset stands for its steps, and takes no settings."
    )


_Impairments = Annotated[Any, OneOrMore(ImpairmentKeys)]


class ClassKeys(ComponentKeys, title="Class"):
    """A signal with [its settings](#signals), recordings with [theirs](#recordings), several of those, or background.

    A background's recordings are [noise](#noise), and take a `weight`. See [Classes](recipes.md#classes).
    """

    components: Annotated[Any, OneOrMore(ComponentKeys)] = Field(None, description="Several sources at once.")
    background: bool = Field(
        False, description="Noise alone. Its `recordings` join every class's noise; what it simulates is mixed in."
    )
    examples: int | None = Field(None, ge=1, le=MAX_EXAMPLES, description="In place of `examples_per_class`.")
    impairments: _Impairments = Field(None, description="Its transmitter's own, drawn once for the class.")


class LabelKeys(Settings, title="Labels"):
    """A [class](#class)'s other keys may stand here too, and go to every class. See [Labels](recordings.md#labels)."""

    recordings: str = Field(description="A folder, a CSV of labels, or a set of labelled rows.")
    origin: Origin | None = Field(None, alias="from", description="Where the labels are. Default: found by looking.")


class OverlapKeys(Settings, title="Overlaps"):
    """A class for each way to pick `count` of the signals, repeats allowed. See [Overlaps](recipes.md#overlaps)."""

    signals: Annotated[Any, Named(ComponentKeys)] = Field(None, description="What to pick from.")
    count: Annotated[tuple[Annotated[int, Field(ge=1, le=16)], ...], _LISTED] = Field(
        (2,), min_length=1, max_length=16, description="How many signals an example has."
    )


class SplitKeys(Settings, title="Split"):
    """Each is a share, or a CSV's columns and the values that put a file in it. The shares add up to 1, or to 100.

    See [Splits](recordings.md#splits).
    """

    train: _Share = Field(0.0, ge=0, description="What models learn from.")
    val: _Share = Field(0.0, ge=0, description="What epochs and thresholds are chosen on.")
    test: _Share = Field(0.0, ge=0, description="What is scored.")


class ConditionKeys(Settings, title="Conditions"):
    """What a signal meets on its way to the samples. See [SNR](recipes.md#snr) and [Impairments](impairments.md)."""

    preset: Annotated[Any, Among(PRESETS)] = Field(
        None, description="A whole chain of impairments, before those of `channel` and `receiver`."
    )
    channel: _Impairments = Field(None, description="Impairments of each signal, drawn for each component.")
    noise: Annotated[Any, OneOrMore(NoiseKeys)] = Field("white", description="Each example draws one, by `weight`.")
    receiver: _Impairments = Field(None, description="Impairments of signal plus noise.")
    snr_db: _Snrs = Field(
        {"from": -10, "to": 20, "step": 2},
        description="Every class gets the same SNRs, and listed levels come round in turn. `clean` has no noise.",
    )


class ViewKeys(ConditionKeys, title="View"):
    """Any of the [conditions](#conditions), in place of the recipe's. See [Views](recipes.md#views)."""

    signals: Annotated[Any, SettingsOf(SIGNALS)] = Field(
        None, description="Each goes to every component that has a setting of that name. `null` restores the default."
    )


class KeepKeys(Settings):
    keep: bool | None = Field(None, description="Store it, or render it as it is read. Default: the recipe's `keep`.")

    def kept(self, usual: bool) -> bool:
        return usual if self.keep is None else self.keep


class FeatureKeys(KeepKeys, title="Feature"):
    """A kind and [its settings](#features). A bare word is its `kind`."""

    kind: Annotated[Any, Kind(FEATURES)] = Field(
        None, description="Default: the kind that the entry is named for, or else `spectrogram`."
    )


class ModelKeys(Settings, title="Model"):
    """A kind and [its settings](#models). A bare word is its `kind`. See [Models](models.md)."""

    kind: Annotated[Any, Kind(MODELS)] = Field(
        None, description="Default: the kind that the entry is named for, or else one that suits its feature."
    )
    features: str | None = Field(
        None, description="The feature that it takes in. Default: its start's, or the only one."
    )
    start: str | None = Field(None, description="The model whose encoder it starts from.")
    teacher: str | None = Field(None, description="A model that labels the other training rows for this one.")
    labelled: float | None = Field(
        None, gt=0, le=1, description="The share of all examples whose labels it may use, validation included."
    )
    view: str | None = Field(None, description="The view that it is trained and tested on.")
    train_view: str | None = Field(None, description="The view that it is trained on, if that is another.")
    test_views: _Names = Field(None, description="The other views that it is scored on. Default: all.")
    snr_db: _Snrs = Field(None, description="The SNRs that it is trained and tested at. Default: its view's.")
    per_snr: bool | Literal["own_rows"] = Field(
        False,
        description="A separate fit at each SNR level: on all rows, or with own_rows on those that have that SNR.",
    )
    folds: int | None = Field(None, ge=2, le=20, description="Cross-validate over all the rows, in place of `split`.")
    test_each_snr: bool = Field(False, description="Test every row at every SNR level, and not only at its own.")
    background_s: Duration | None = Field(
        None, description="How much background its alarm is set on. Default: as much as it has validation rows."
    )
    ignore: Annotated[Any, OneOrMore(NoiseKeys)] = Field(
        None, description="Simulated signals that it learns to take for empty air. They take no `weight`."
    )
    paper: float | dict[float, float] | None = Field(
        None, description="A published accuracy, or one for each SNR, to print beside ours."
    )


class SweepKeys(Settings, title="Sweep"):
    """A table of models. See [Sweeps](models.md#sweeps)."""

    description: str = Field("", description="Shown above the table.")
    model: str | None = Field(None, description="The model to vary.")
    settings: Annotated[Any, OneOrMore(SettingsOf(MODELS))] = Field(
        None,
        description="Lists of values, for every combination of them; or a list of just the combinations wanted. "
        "`start.<setting>` varies the model's start.",
    )
    compare: _Names = Field(None, description="Models to list in the table as they are.")


class EmbeddingKeys(Settings, title="Embedding"):
    """Test examples laid out in a plane. With no `features` or `model`, it is of the one that has the entry's name."""

    features: str | None = Field(None, description="The feature to lay them out by.")
    model: str | None = Field(None, description="The network whose last layer's input to lay them out by.")
    method: Annotated[tuple[_Method, ...], _LISTED] = Field(
        ("tsne",), min_length=1, max_length=2, description="UMAP needs the `umap` extra."
    )
    neighbours: Annotated[tuple[Annotated[int, Field(ge=2, le=10_000)], ...], _LISTED] = Field(
        (30,), min_length=1, max_length=8, description="t-SNE's perplexity, or UMAP's neighbours. Up to 8 values."
    )


class ScheduleKeys(Settings, title="Schedule"):
    """Bare text is its `cron`."""

    cron: str = Field(description="Five fields, as in `0 2 * * *`; or `@hourly`, `@daily`, `@weekly` or `@monthly`.")
    timezone: str = Field("UTC", description="Such as Europe/Zurich.")
    reseed: bool = Field(False, description="The same as the recipe's `reseed`.")


class FileKeys(Settings, title="The recipe"):
    """What it is called, and what it builds on."""

    name: str | None = Field(
        None,
        description="Its folder under `data/`, and its Dagster group. Up to 64 letters, digits, `_` and `-`. "
        "Default: the file's name.",
    )
    description: str = Field("", description="Shown in the report.")
    extends: str | None = Field(None, description="A recipe to start from: a file, or a bundled recipe's name.")
    plugins: _Names = Field(None, description="Python files or modules with parts of your own.")


class ExampleKeys(Settings, title="Examples"):
    """A recipe needs `classes`, `labels` or `overlaps`."""

    seed: int = Field(0, description="Fixes every draw.")
    classes: Annotated[Any, Named(ClassKeys)] = Field(
        None, description="`unknown` is reserved, and the class named `unlabelled` has no label."
    )
    labels: Annotated[Any, Either(str, LabelKeys)] = Field(None, description="A class for each label in your files.")
    overlaps: Annotated[Any, Keys(OverlapKeys)] = Field(None, description="Classes made from a list of signals.")
    emitters: Annotated[Any, Drawn(Emitters)] = Field(
        None, description="Makes each example a scene with this many transmitters."
    )
    examples_per_class: int | None = Field(
        None, ge=1, le=MAX_EXAMPLES, description="Default: 400, or the size of the class's grid."
    )
    scale: float = Field(
        1.0,
        gt=0,
        le=1,
        description="Multiplies each class's examples (down to 10), and each stated `epochs` and `background_s`.",
    )
    snr_definition: Annotated[Any, Keys(SnrDefinition, "SNR definition")] = Field(
        {}, description="What an SNR is the ratio of."
    )
    split: Annotated[Any, Keys(SplitKeys)] = Field(USUAL_SPLIT, description="A split that is left out is empty.")
    group_by: _Names = Field(None, description="Columns of a CSV, or `folder`. Files that agree in them share a split.")
    center_frequency: Hertz | None = Field(None, description="Crop wider captures to the band about this frequency.")
    decimator: Annotated[Any, form_of(_DECIMATOR)] = Field(
        _DECIMATOR.default, description="The filter that crops. `chebyshev` needs a whole ratio of rates."
    )
    views: Annotated[Any, Named(ViewKeys)] = Field(None, description="The same rows under other conditions.")


class StageKeys(Settings, title="Features and models"):
    """What is built from the examples, and what is stored."""

    features: Annotated[Any, Named(FeatureKeys)] = Field(
        None, description="Default: `spec`, a spectrogram. `{}` builds none."
    )
    models: Annotated[Any, Named(ModelKeys)] = Field(
        None, description="Default: `best`, a small network. `{}` builds the dataset alone."
    )
    sweeps: Annotated[Any, Named(SweepKeys)] = Field(None, description="Tables of models.")
    embeddings: Annotated[Any, Named(EmbeddingKeys)] = Field(None, description="t-SNE or UMAP plots in the report.")
    only: _Names = Field(None, description="The sweeps or models to build, with what they need. Default: all.")
    paper: Annotated[Any, Keys(Paper, "Paper")] = Field(
        None, description="The paper that it reproduces, for the report."
    )
    keep: bool = Field(True, description="Store the arrays. `false` renders them as they are read.")
    raw: Annotated[Any, Keys(KeepKeys)] = Field(None, description="`keep`, for the clean IQ alone.")
    mixed: Annotated[Any, Keys(KeepKeys)] = Field(None, description="`keep`, for the mixed IQ alone.")


class AuditKeys(Settings, title="Checks"):
    """What must hold before a build is published. See [The audit](audit.md)."""

    audit: bool = Field(True, description="`false` skips the audit.")
    accept: Annotated[Any, Either(Named(str), OneOrMore(str))] = Field(
        None, description="The checks whose findings stop nothing, with or without a reason for each."
    )
    least_score: Annotated[Any, Either(Score, Named(Score))] = Field(
        None, description="A floor for the validation score of the models named; or of `best`, or else of all."
    )


class RebuildKeys(Settings, title="Rebuilding"):
    """See [Operations](operations.md#schedules)."""

    schedule: Annotated[Any, Either(str, ScheduleKeys)] = Field(None, description="When Dagster builds it.")
    watch: Annotated[Any, Either(bool, Duration)] = Field(
        None,
        description="Build when new captures have lain unchanged this long; `true` is 30 s. "
        "Default: on if there is a `schedule`.",
    )
    reseed: bool = Field(False, description="Draw the training examples afresh for each `generation`.")
    generation: str | None = Field(None, description="With `reseed`. Default: RFFACTORY_GENERATION, or the UTC date.")
    keep_builds: int | None = Field(None, ge=1, le=10_000, description="How many builds are kept. Default: 3.")


TOP_LEVEL = (FileKeys, Window, ExampleKeys, ConditionKeys, StageKeys, AuditKeys, RebuildKeys)
KEYS = tuple(name for model in TOP_LEVEL for name in fields_of(model))
