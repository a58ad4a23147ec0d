"""The dataset card: all that an export says of itself."""

import inspect
from typing import Any

from rffactory.core.documents import FORMAT_VERSION
from rffactory.core.registry import FEATURES
from rffactory.exports.paths import path_hider, with_bare_names
from rffactory.exports.selection import Selection
from rffactory.features.base import Feature
from rffactory.recipe.schema import CLEAN_DB, Design, Recorded, Source


def dataset_card(selection: Selection) -> dict[str, Any]:
    dataset, table = selection.dataset, selection.table
    design, layout, hide = dataset.design, dataset.layout, path_hider(dataset)
    checks = [check for stage in layout.stages for check in layout.manifest(stage).get("checks", [])]

    def described(source: Source) -> dict[str, Any]:
        if not isinstance(source, Recorded):
            return {"simulate": source.kind}
        entries = dataset.catalog.in_use(source).values()
        return {"recordings": [{"file": hide(entry.name), "xxh3_128": entry.content} for entry in entries]}

    card = {
        "format": FORMAT_VERSION,
        "name": layout.recipe["name"],
        "build": dataset.build,
        "description": layout.recipe.get("description", ""),
        "array": selection.name,
        **design.window.model_dump(),
        "classes": dataset.classes,
        "background": design.background,
        "snr_definition": design.snr_definition.model_dump(),
        "snr": _snr_in_words(design),
        "splits": {
            split: own["label"].value_counts(sort=False).to_dict() for split, own in table.groupby("split", sort=False)
        },
        "sources": {
            "classes": {
                label: [described(part.source) for part in spec.components] for label, spec in design.classes.items()
            },
            "noise": [] if design.imported else [described(noise.source) for noise in design.conditions.noise],
        },
        "audit": [check | {"detail": hide(check["detail"])} for check in checks],
        "versions": layout.manifest("examples")["versions"],
        "recipe": with_bare_names(layout.recipe),
    }
    return card | ({"feature": feature_card(dataset.feature(selection.name))} if selection.is_feature else {})


def feature_card(feature: Feature) -> dict[str, Any]:
    module = FEATURES[feature.kind]
    return {
        "kind": feature.kind,
        "settings": feature.params.model_dump(mode="json"),
        "axes": dict(zip(feature.axes, feature.shape, strict=True)),
        "formula": inspect.getdoc(module),
        "code": inspect.getsource(module),
    }


def _snr_in_words(design: Design) -> str:
    if design.imported:
        return "As the imported set gave it, in dB."
    given = design.snr_definition
    signal = "each signal" if given.per == "component" else "the signals' sum"
    time = "while it is on" if given.over == "on" else "across the whole row"
    band = "the whole sampled band" if given.band == "sampled" else "the band that it occupies"
    return (
        f"The power of {signal} {time}, over the added noise's power in {band}, in dB. "
        f"{CLEAN_DB:g} stands for no added noise. A row of noise alone has the SNR that a signal would have had."
    )
