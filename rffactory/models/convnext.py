"""ConvNeXt in its first version, with layer scale and no GRN. The defaults make ConvNeXt-T."""

from typing import ClassVar

from pydantic import Field

from rffactory.models.base import NetworkParams, Share, Task
from rffactory.models.blocks.convnext import Classifier, ConvNextShape, Depths, Widths


class Params(NetworkParams, ConvNextShape):
    takes_image: ClassVar[bool] = True

    widths: Widths = Field((96, 192, 384, 768), description="Channels in each of the four stages.")
    depths: Depths = Field((3, 3, 9, 3), description="Blocks in each of the four stages.")
    drop_path: Share = Field(0.1, description="How often the last block is skipped in training; the first never is.")


def build(params: Params, task: Task) -> Classifier:
    return Classifier(params, task, grn=False, drop_path=params.drop_path)
