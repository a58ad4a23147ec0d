import pytest
import torch

from rffactory.models.blocks.convnext import EPS, Block, Grn


def test_grn_and_its_gradients_equal_the_formula():
    torch.manual_seed(0)
    grn, x, upstream = Grn(5).double(), torch.randn(2, 3, 4, 5).double().requires_grad_(), torch.randn(2, 3, 4, 5)
    assert torch.equal(grn(x), x)
    for weight in grn.parameters():
        weight.data.normal_()
    norms = torch.linalg.vector_norm(x, dim=(1, 2), keepdim=True)
    formula = grn.gamma * x * norms / (norms.mean(-1, keepdim=True) + EPS) + grn.beta + x
    ours, theirs = ((y, *torch.autograd.grad((y * upstream).sum(), [x, *grn.parameters()])) for y in (grn(x), formula))
    torch.testing.assert_close(ours, theirs)


@pytest.mark.parametrize("share", [1, 0.4])
def test_a_convnext_block_and_its_gradients_equal_the_dense_formula(share):
    torch.manual_seed(0)
    block, upstream = Block(3, grn=True).double(), torch.randn(2, 5, 9, 3)
    for weight in block.parameters():
        weight.data.normal_()
    mask = (torch.rand(2, 45).argsort(1) < 45 * share).view(2, 5, 9, 1)
    x = (torch.randn(2, 5, 9, 3).double() * mask).requires_grad_()
    hidden = torch.nn.functional.gelu(block.expand(block.norm(block.depthwise(x))))
    formula = x + block.reduce(block.grn(hidden * mask)) * mask
    sparse = block(x, None if share == 1 else mask.flatten().nonzero()[:, 0])
    ours, theirs = (
        (y, *torch.autograd.grad((y * upstream).sum(), [x, *block.parameters()])) for y in (sparse, formula)
    )
    torch.testing.assert_close(ours, theirs)
