"""ConvNeXt V2, with global response normalisation. The defaults make Atto. It can start from convnext_v2_mae."""

from typing import ClassVar

from pydantic import Field

from rffactory.core.settings import Settings
from rffactory.models.base import NetworkParams, Share, Task
from rffactory.models.blocks.convnext import Classifier, ConvNextShape, Freeze


class Params(NetworkParams, ConvNextShape):
    encoder: ClassVar[type[Settings] | None] = ConvNextShape
    takes_image: ClassVar[bool] = True

    drop_path: Share = Field(0.1, description="How often the last block is skipped in training; the first never is.")
    freeze: Freeze = Field("none", description="What stays as it starts: none, early (stem and two stages) or encoder.")


def build(params: Params, task: Task) -> Classifier:
    return Classifier(params, task, grn=True, drop_path=params.drop_path, freeze=params.freeze)
