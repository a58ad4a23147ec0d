import pytest
import torch

from rffactory.core.registry import MODELS
from rffactory.models.base import Task

CONVNEXT = {"widths": (4, 8, 8, 16), "depths": (1, 1, 1, 1), "patch": 16}
TRANSFORMER = {"width": 16, "depth": 1, "heads": 2}
TINY = {
    "convnext": CONVNEXT,
    "convnext_v2": CONVNEXT,
    "convnext_v2_mae": CONVNEXT | {"decoder_width": 8},
    "vit": TRANSFORMER,
    "vit_mae": TRANSFORMER | {"decoder_width": 32, "decoder_depth": 1},
    "resnet": {"width": 4, "layers": 10},
    "vgg": {"width": 4, "hidden": 16},
    "template_cnn": {"templates": 8},
}


def build(kind, axes, outputs=6, **settings):
    task = Task(axes=axes, outputs=outputs, wraps=False, uses_carrier=False)
    return MODELS[kind].build(MODELS[kind].Params(**settings), task)


def square(size):
    return {"frequency": size, "time": size}


@pytest.mark.parametrize(
    ("kind", "outputs", "settings", "count"),
    [
        ("convnext_v2", 6, {}, 3_389_326),
        ("convnext_v2", 6, {"freeze": "encoder"}, 2566),
        ("convnext_v2", 6, {"freeze": "early"}, 3_389_326 - 2040 - 30_800 - 12_960 - 112_800),
        ("convnext_v2_mae", 0, {}, 3_963_656),
        ("convnext_v2_mae", 0, {"decoder_width": 256}, 4_799_624),
        ("convnext_v2_mae", 0, {"decoder_width": 512}, 7_257_992),
        ("convnext_v2_mae", 0, {"decoder_depth": 4}, 4_381_832),
        # The published ImageNet networks.
        ("convnext", 1000, {}, 28_589_128),
        ("resnet", 1000, {}, 25_557_032),
        ("resnet", 1000, {"layers": 18}, 11_689_512),
        ("vgg", 1000, {}, 138_357_544),
        ("vit", 1000, {}, 86_567_656),
    ],
)
def test_trainable_parameters_equal_the_published_count(kind, outputs, settings, count):
    with torch.device("meta"):
        network = build(kind, square(224), outputs, **settings)
    assert sum(weight.numel() for weight in network.parameters() if weight.requires_grad) == count


@pytest.mark.parametrize(
    "kind",
    sorted(
        set(MODELS.kinds()) - {"svm", "knn", "random_forest", "cyclic_test", "burst_net", "vit_mae", "convnext_v2_mae"}
    ),
)
def test_every_network_takes_an_odd_shape_and_trains_all_its_weights(kind):
    axes = {"channel": 2, "time": 1001} if kind in ("template_cnn", "iq_net") else {"frequency": 33, "time": 47}
    network = build(kind, axes, **TINY.get(kind, {}))
    logits = network(torch.rand(3, *axes.values()))
    boxed = network.loss(torch.rand(3, 33, 47), torch.tensor([[[2.0, 5, 20, 8, 12]]] * 3)) if kind == "box_net" else 0
    (logits.square().sum() + boxed).backward()
    assert logits.shape == (3, 6)
    assert all(weight.grad.isfinite().all() for weight in network.parameters() if weight.requires_grad)


@pytest.mark.parametrize("kind", ["convnext_v2_mae", "vit_mae"])
def test_hidden_pixels_do_not_reach_the_encoder(kind):
    torch.manual_seed(0)
    network = build(kind, square(64), **TINY[kind])
    for weight in network.parameters():
        weight.data.normal_(0, 0.5)  # so that no bias or GRN is at its neutral start
    images, other, visible = torch.rand(2, 3, 64, 64), torch.rand(2, 3, 64, 64), network.draw_visible(2, None)
    shown = visible.repeat_interleave(16, 1).repeat_interleave(16, 2)[:, None] > 0
    encoded = network.encoder(images, visible)
    assert torch.equal(network.encoder(torch.where(shown, images, other), visible), encoded)
    assert not torch.allclose(network.encoder(torch.where(shown, other, images), visible), encoded)


@pytest.mark.parametrize(
    ("settings", "shown"),
    [({"patch": 32}, 19), ({}, 78), ({"mask_ratio": 0.75}, 49), ({"mask": "time"}, 70), ({"mask": "frequency"}, 70)],
)
def test_a_mask_shows_the_papers_count_of_patches(settings, shown):
    visible = build("convnext_v2_mae", square(224), **CONVNEXT | settings).draw_visible(8, None)
    assert visible.sum((1, 2)).tolist() == [shown] * 8
    assert len(visible.unique(dim=0)) > 1
    whole = [(visible == visible.select(axis, 0).unsqueeze(axis)).all() for axis in (1, 2)]
    assert whole == [settings.get("mask") == "time", settings.get("mask") == "frequency"]


@pytest.mark.parametrize("kind", ["convnext_v2_mae", "vit_mae"])
def test_the_loss_is_the_error_of_the_rebuilt_hidden_patches(kind):
    network, x = build(kind, square(64), normalise_targets=False, **TINY[kind]), torch.rand(4, 64, 64)
    network.input.mean.zero_(), network.input.deviation.fill_(1)
    head = network.decoder[-1]
    head.weight.data, head.bias.data = (
        values[::3].repeat_interleave(3, 0) for values in (head.weight.data, head.bias.data)
    )
    torch.manual_seed(1)
    loss = network.loss(x)
    torch.manual_seed(1)
    masked, rebuilt = network.rebuild(x)
    hidden = masked.isnan()
    assert torch.equal(rebuilt[~hidden], x[~hidden])
    torch.testing.assert_close(loss, (rebuilt - x)[hidden].square().mean())


@pytest.mark.parametrize("kind", ["vit_mae", "convnext_v2_mae"])
def test_an_autoencoder_has_the_same_loss_in_mixed_precision(kind):
    network, images, losses = build(kind, square(32), 0, **TINY[kind]), torch.rand(4, 32, 32), []
    for mixed in (False, True):
        torch.manual_seed(0)
        with torch.autocast("cpu", torch.bfloat16, enabled=mixed):
            losses.append(network.loss(images).item())
    assert losses[1] == pytest.approx(losses[0], rel=0.01)
