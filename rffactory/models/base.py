"""A model's file has `Params` and `build`, which returns a torch module from features to logits.

A network's `Params` derive from `NetworkParams`, and the training loop fits it. Those of an autoencoder derive from
`PretrainingParams`, and it builds an `Autoencoder`; and likewise `DetectorParams` and a `Detector`. A classical model's
derive from `ModelParams`, and its file has `fit` too.
"""

import math
from typing import Annotated, ClassVar, Literal

import torch
from pydantic import BeforeValidator, Field

from rffactory.core.settings import Settings
from rffactory.models.blocks.size import Sized

Augmentations = Annotated[
    tuple[Literal["crop", "rand_augment", "rand_augment_upright"], ...],
    BeforeValidator(lambda names: [names] if isinstance(names, str) else names),
]
Share = Annotated[float, Field(ge=0, lt=1)]

# The settings that some networks give defaults of their own.
BatchSize = Annotated[int, Field(ge=2, le=65_536, description="Examples in a step, with every class equally likely.")]
LearningRate = Annotated[float, Field(gt=0, le=10, description="AdamW's peak rate.")]
Betas = Annotated[tuple[Share, Share], Field(description="AdamW's two averaging factors.")]
WeightDecay = Annotated[float, Field(ge=0, le=10, description="AdamW's decay, on weights but not biases or norms.")]
FreshNoise = Annotated[
    bool,
    Field(
        description="Render each training row anew when it is used, with a new noise, SNR and carrier. "
        "Without a background class, this also teaches a classifier empty air."
    ),
]
Displace = Annotated[
    Share,
    Field(
        description="The share of fresh examples that get a random phase, and move by up to a tenth of the band "
        "and of the length, whatever ranges the recipe gives."
    ),
]
MaskRatio = Annotated[float, Field(gt=0, lt=1, description="The share of the image that is hidden.")]


class ModelParams(Sized):
    encoder: ClassVar[type[Settings] | None] = None
    """The settings of the network's `encoder`. Models that share this class can start from each other."""

    takes_image: ClassVar[bool] = False

    rejects: ClassVar[bool] = False
    """Whether it has an output for empty air without being shown any noise alone."""

    def check(self, axes: dict[str, int]) -> None:
        """Raise `ValueError` if these settings don't suit a feature with dimensions of these sizes."""
        if (self.takes_image or vars(self).get("augment")) and "frequency" not in axes:
            raise ValueError("this model takes a picture. Give it a feature such as spectrogram or stft_image")
        self.check_size(axes)

    def row_bytes(self, task: "Task") -> int:
        """What a classical model stores for each training row, at most."""
        return 4 * math.prod(task.axes.values())


class NetworkParams(ModelParams):
    epochs: int = Field(
        0, ge=0, le=100_000, description="Passes over the training rows. 0: enough for 40,000 examples, from 8 to 60."
    )
    batch_size: BatchSize = 32
    learning_rate: LearningRate = 1e-3
    warm_up: Share = Field(0.1, description="The share of training in which the rate rises from 0.")
    final_rate: float = Field(0.0, ge=0, le=10, description="Where the rate's cosine decay ends.")
    betas: Betas = (0.9, 0.999)
    weight_decay: WeightDecay = 0.05
    augment: Augmentations = Field(
        (), description="Changes to each training image: crop, rand_augment, or rand_augment_upright."
    )
    fresh_noise: FreshNoise = False
    displace: Displace = 0.0
    vary_receiver: bool | None = Field(
        None,
        description="Give half of the fresh noise a random receiver's passband, spurs and gain steps. "
        "Default: if a class is cut from recordings.",
    )

    def epochs_for(self, n_rows: int) -> int:
        return self.epochs or min(max(round(40_000 / n_rows), 8), 60)


class PretrainingParams(NetworkParams):
    takes_image: ClassVar[bool] = True

    patch: int
    mask: Literal["random", "time", "frequency"] = Field(
        "random", description="Hide single patches, whole stretches of time, or whole bands."
    )
    mask_ratio: MaskRatio = 0.6
    normalise_targets: bool = Field(True, description="Rebuild each patch less its mean, over its deviation.")
    betas: Betas = (0.9, 0.95)

    def mask_cells(self, axes: dict[str, int]) -> tuple[int, int]:
        """The rows and columns of the parts that are hidden or shown as one."""
        rows, columns = (math.ceil(axes[name] / self.patch) for name in ("frequency", "time"))
        return {"random": (rows, columns), "time": (1, columns), "frequency": (rows, 1)}[self.mask]

    def check(self, axes: dict[str, int]) -> None:
        super().check(axes)
        if math.prod(self.mask_cells(axes)) < 2:
            raise ValueError(f"the picture, {axes['frequency']} by {axes['time']}, is too small to mask. Lower `patch`")


class DetectorParams(NetworkParams):
    takes_image: ClassVar[bool] = True
    rejects: ClassVar[bool] = True

    fresh_noise: bool = Field(True, description="Give each training scene a new noise when it is used.")
    mirror: bool = Field(False, description="Train on scenes reversed in time or in frequency too. Not for chirps.")

    def check(self, axes: dict[str, int]) -> None:
        super().check(axes)
        if self.augment or self.displace:
            raise ValueError("`augment` and `displace` would move bursts off their boxes. Use `mirror`")
        if min(axes["time"], axes["frequency"]) < 8:
            raise ValueError("boxes need a picture of 8 by 8 or more. Raise `length`")


class Task(Settings):
    """What a network must know of its data."""

    axes: dict[str, int]
    """The size of each of the feature's dimensions, by name."""

    outputs: int

    wraps: bool
    """Whether the top of the frequency axis joins its bottom, as it does in complex samples."""

    uses_carrier: bool
    """Whether the recipe puts classes at different frequencies, so that where a signal lies is evidence."""

    @property
    def image_shape(self) -> tuple[int, int, int]:
        """Channels, rows and columns."""
        return self.axes.get("channel", 1), self.axes.get("frequency", 1), self.axes["time"]


class Primed(torch.nn.Module):
    """A network whose weights start from the features of `n_examples` training rows, without noise or labels."""

    def __init__(self, n_examples: int) -> None:
        super().__init__()
        self.n_examples = n_examples

    def prime(self, features: torch.Tensor) -> None:
        raise NotImplementedError


class Autoencoder(torch.nn.Module):
    """A network that learns without labels. Other models start from its `encoder`."""

    def loss(self, features: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError

    def rebuild(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The features with their hidden parts NaN, and with those parts rebuilt: each (batch, rows, columns)."""
        raise NotImplementedError
