"""The ConvNeXt encoder (Liu et al. 2022), and with GRN its second version (Woo et al. 2023). NHWC inside."""

from typing import Annotated, Any, Literal

import torch
from pydantic import Field
from torch import nn
from torch.nn.functional import conv2d, gelu

from rffactory.models.base import Task
from rffactory.models.blocks.images import DropPath, ImageInput, start_small
from rffactory.models.blocks.size import Size, Sized, patches, stage

EPS, KERNEL = 1e-6, 7
Width = Annotated[int, Field(ge=2, le=4096)]
Depth = Annotated[int, Field(ge=1, le=64)]
Widths = tuple[Width, Width, Width, Width]
Depths = tuple[Depth, Depth, Depth, Depth]
Freeze = Literal["none", "early", "encoder"]


class ConvNextShape(Sized):
    widths: Widths = Field((40, 80, 160, 320), description="Channels in each of the four stages.")
    depths: Depths = Field((2, 2, 6, 2), description="Blocks in each of the four stages.")
    patch: int = Field(32, ge=8, le=256, multiple_of=8, description="The encoder's whole stride, and a mask's patch.")

    def stages(self, axes: dict[str, int]) -> list[Size]:
        inputs = [3 * (self.patch // 8) ** 2, *(4 * width for width in self.widths[:-1])]
        return [
            stage(width * (n_in + 8 * width * depth), places=patches(axes, self.patch) * side**2, width=4 * width)
            for n_in, width, depth, side in zip(inputs, self.widths, self.depths, (8, 4, 2, 1), strict=True)
        ]


class Grn(nn.Module):
    """Global response normalisation: channels compete by their norms over the whole picture."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gamma, self.beta = nn.Parameter(torch.zeros(width)), nn.Parameter(torch.zeros(width))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return _Grn.apply(x, self.gamma, self.beta)


class _Grn(torch.autograd.Function):
    """With its gradient written out: autograd's makes three times as many passes over the network's largest tensors."""

    @staticmethod
    def forward(ctx: Any, x: torch.Tensor, gamma: torch.Tensor, beta: torch.Tensor) -> torch.Tensor:
        norms = (x * x).sum((1, 2), keepdim=True).clamp_min(1e-12).sqrt()
        ctx.save_for_backward(x, gamma, norms, mean := norms.mean(-1, keepdim=True) + EPS)
        return torch.addcmul(beta, x, gamma * norms / mean + 1)

    @staticmethod
    def backward(ctx: Any, grad: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        x, gamma, norms, mean = ctx.saved_tensors
        of_gain, shares = (grad * x).sum((1, 2), keepdim=True), norms / mean
        of_norms = (of_gain * gamma - (of_gain * gamma * shares).mean(-1, keepdim=True)) / mean
        of_x = (grad * (gamma * shares + 1)).addcmul_(x, of_norms / norms)
        return of_x, (of_gain * shares).sum((0, 1, 2)), grad.sum((0, 1, 2))


class _Conv(nn.Conv2d):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return super().forward(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class _Depthwise(torch.autograd.Function):
    """Of NCHW, with its gradient written out: on a CPU, torch takes 3 to 10 times as long over that of the weights."""

    @staticmethod
    def forward(ctx: Any, x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        ctx.save_for_backward(x, weight)
        return conv2d(x, weight, bias, padding=KERNEL // 2, groups=len(weight))

    @staticmethod
    def backward(ctx: Any, grad: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        x, weight = ctx.saved_tensors
        of_x = conv2d(grad, weight.flip(2, 3), padding=KERNEL // 2, groups=len(weight))
        planes, kernels = x.flatten(0, 1)[None], grad.flatten(0, 1)[:, None]
        of_weight = conv2d(planes, kernels, padding=KERNEL // 2, groups=len(kernels))
        return of_x, of_weight.reshape(len(x), *weight.shape).sum(0), kernels.sum((2, 3)).view(len(x), -1).sum(0)


class Block(nn.Module):
    def __init__(self, width: int, *, grn: bool, drop_path: float = 0.0) -> None:
        super().__init__()
        self.depthwise = _Conv(width, width, KERNEL, padding=KERNEL // 2, groups=width)
        self.norm = nn.LayerNorm(width, EPS)
        self.expand, self.reduce = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.grn = Grn(4 * width) if grn else nn.Identity()
        self.scale = None if grn else nn.Parameter(torch.full((width,), 1e-6))
        self.drop = DropPath(drop_path)

    def forward(self, x: torch.Tensor, shown: torch.Tensor | None = None) -> torch.Tensor:
        """A sparse convolution if given `shown`: the only places to compute, counted through the whole batch."""
        if self.training and x.is_cpu:
            mixed = _Depthwise.apply(x.permute(0, 3, 1, 2), self.depthwise.weight, self.depthwise.bias)
            mixed = mixed.permute(0, 2, 3, 1)
        else:
            mixed = self.depthwise(x)
        if shown is None:
            return x + self.drop(self._pointwise(mixed))
        branch = self.drop(self._pointwise(mixed.flatten(0, 2).index_select(0, shown).view(len(x), 1, -1, x.shape[3])))
        return x.flatten(0, 2).index_add(0, shown, branch.flatten(0, 2).to(x.dtype)).view_as(x)

    def _pointwise(self, x: torch.Tensor) -> torch.Tensor:
        branch = self.reduce(self.grn(gelu(self.expand(self.norm(x)))))
        return branch if self.scale is None else branch * self.scale


class Encoder(nn.Module):
    def __init__(self, shape: ConvNextShape, channels: int, *, grn: bool, drop_path: float = 0.0) -> None:
        super().__init__()
        widths, stride = shape.widths, shape.patch // 8
        stem = nn.Sequential(_Conv(channels, widths[0], stride, stride), nn.LayerNorm(widths[0], EPS))
        halvings = [
            nn.Sequential(nn.LayerNorm(widths[i], EPS), _Conv(widths[i], widths[i + 1], 2, 2)) for i in range(3)
        ]
        self.entries = nn.ModuleList([stem, *halvings])
        rates = iter(torch.linspace(0, drop_path, sum(shape.depths), device="cpu").tolist())
        self.stages = nn.ModuleList(
            nn.ModuleList(Block(width, grn=grn, drop_path=next(rates)) for _ in range(depth))
            for width, depth in zip(widths, shape.depths, strict=True)
        )

    def forward(self, images: torch.Tensor, visible: torch.Tensor | None = None) -> torch.Tensor:
        """NCHW to (batch, rows, columns, width), one position per patch.

        `visible` is (batch, rows, columns): 1 for a patch that is shown, with as many in each picture, and else 0.
        """
        x = images.permute(0, 2, 3, 1)
        for entry, blocks, side in zip(self.entries, self.stages, (8, 4, 2, 1), strict=True):
            x, shown = entry(x), None
            if visible is not None:
                mask = visible.repeat_interleave(side, 1).repeat_interleave(side, 2)
                x, shown = x * mask[..., None], mask.flatten().nonzero()[:, 0]
            for block in blocks.children():
                x = block(x, shown)
        return x


class Classifier(nn.Module):
    def __init__(
        self, shape: ConvNextShape, task: Task, *, grn: bool, drop_path: float, freeze: Freeze = "none"
    ) -> None:
        super().__init__()
        self.input = ImageInput(task, shape.patch)
        self.encoder = Encoder(shape, self.input.channels, grn=grn, drop_path=drop_path)
        self.norm, self.head = nn.LayerNorm(shape.widths[-1], EPS), nn.Linear(shape.widths[-1], task.outputs)
        start_small(self)
        self.head.weight.data *= 0.001
        frozen = {"none": 0, "early": 2, "encoder": 4}[freeze]
        for part in (self.encoder.entries, self.encoder.stages):
            part[:frozen].requires_grad_(False)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return self.head(self.norm(self.encoder(self.input(features)).mean((1, 2))))
