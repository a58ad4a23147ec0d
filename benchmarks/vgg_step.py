"""One training step of each of `drone_paper`'s VGGs on the CPU, on one of its vectors at full size."""

import resource
import tempfile
import time

import torch
from common import command

import rffactory as rf
from rffactory.dataset.batch import batch_features
from rffactory.detect.model import Model
from rffactory.recipe.load import load_recipe
from rffactory.training.card import card_of
from rffactory.training.loop import learn_from

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data:
        outcome, _ = command("run", "drone_paper", "--data", data, "--scale", 0.005, "--until", "features")
        dataset = rf.open_dataset(outcome["folder"])
        features, targets = batch_features(dataset, "spec", [0]), torch.tensor(dataset.targets[:1])
        models = load_recipe("drone_paper").models
        cards = {name: card_of(spec, dataset) for name, spec in models.items()}
    print(f"A batch of {tuple(features.shape)}, on {torch.get_num_threads()} threads")
    for name, card in cards.items():
        network = Model.untrained(card).network
        before = [weight.detach().clone() for weight in network.parameters()]
        optimizer = torch.optim.AdamW(network.parameters(), card.settings["learning_rate"], weight_decay=0)
        began = time.process_time()
        loss, _ = learn_from(network, features, targets)
        optimizer.step()
        seconds, memory = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        moved = sum(not torch.equal(old, new) for old, new in zip(before, network.parameters(), strict=True))
        print(f"{name}: loss {loss:.3f}, {moved} of {len(before)} tensors moved, {seconds:.0f} CPU s, {memory:.1f} GB")
