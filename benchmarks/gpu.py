"""Time a training step of each of the papers' networks at full size, on the GPU and on the same machine's CPU."""

import time

import torch

from rffactory.core.registry import MODELS
from rffactory.recipe.load import load_recipe
from rffactory.training.card import task_of
from rffactory.training.loop import learn_from

NETWORKS = {"radar_paper": ["pretrained", "scratch", "resnet", "vgg", "vit", "mae_pretrained", "convnext"]}
NETWORKS["drone_paper"] = ["vgg11", "vgg13", "vgg16", "vgg19"]
CPU_VALUES = 8 * 224**2


def examples_per_s(network: torch.nn.Module, features: torch.Tensor, steps: int) -> float:
    optimizer = torch.optim.AdamW(network.parameters(), fused=True)
    targets = torch.zeros(len(features), dtype=torch.long, device=features.device)
    for _ in ("warm up", "time"):
        began = time.perf_counter()
        for _ in range(steps):
            optimizer.zero_grad()
            totals = learn_from(network, features, targets)
            optimizer.step()
        totals.tolist()  # waits for the device
    return steps * len(features) / (time.perf_counter() - began)


if __name__ == "__main__":
    if not torch.cuda.is_available():
        raise SystemExit("There is no CUDA device.")
    print(f"Examples per second on {torch.cuda.get_device_name()} and on {torch.get_num_threads()} CPU threads")
    for recipe_name, names in NETWORKS.items():
        recipe = load_recipe(recipe_name)
        for name in names:
            spec = recipe.models[name]
            task = task_of(spec, recipe.design, recipe.features[spec.features].transform)
            network = MODELS[spec.kind].build(spec.params, task)
            features = torch.rand(spec.params.batch_size, *task.axes.values())
            cpu = examples_per_s(network, features[: max(CPU_VALUES // features[0].numel(), 1)], 1)
            gpu = examples_per_s(network.cuda(), features.cuda(), 15)
            print(f"{name:<16} batch {len(features):>3}  GPU {gpu:6.0f}  CPU {cpu:5.1f}  ratio {gpu / cpu:4.0f}")
