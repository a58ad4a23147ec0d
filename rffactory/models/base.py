"""A network's file has `Params`, derived from `NetworkParams`, and `build`, which returns a torch module."""

from pydantic import Field

from rffactory.core.settings import Settings


class NetworkParams(Settings):
    epochs: int = Field(
        0, ge=0, le=100_000, description="Passes over the training rows. 0: enough for 40,000 examples, from 8 to 60."
    )
    batch_size: int = Field(32, ge=2, le=65_536, description="Examples in a step, with every class equally likely.")
    learning_rate: float = Field(
        3e-3, gt=0, le=10, description="AdamW's peak rate, between a warm-up and a cosine decay."
    )
    weight_decay: float = Field(0.05, ge=0, le=10, description="AdamW's decay, on weights but not biases or norms.")
    fresh_noise: bool = Field(
        False,
        description="Render each training row anew when it is used, with a new noise, SNR and carrier. "
        "Without a background class, this also teaches the model empty air.",
    )
    vary_receiver: bool | None = Field(
        None,
        description="Give half of the fresh noise a random receiver's passband, spurs and gain steps. "
        "Default: if a class is cut from recordings.",
    )


class Task(Settings):
    """What a network must know of its data."""

    axes: dict[str, int]
    """The size of each of the feature's dimensions, by name."""

    outputs: int

    wraps: bool
    """Whether the top of the frequency axis joins its bottom, as it does in complex samples."""

    uses_carrier: bool
    """Whether the recipe puts classes at different frequencies, so that where a signal lies is evidence."""
