import pytest

from rffactory.core.errors import InputError
from rffactory.recipe.load import load_recipe
from rffactory.training.card import task_of


def test_a_model_is_tested_on_a_view_at_its_own_snr_unless_the_view_has_one():
    views = "views={pink: {noise: coloured}, faint: {snr_db: -15}}"
    tested = load_recipe("demo", [views, "models.best.snr_db=10"]).models["best"].test_views
    assert {name: view.levels for name, view in tested.items()} == {"pink": [10], "faint": [-15]}
    assert list(load_recipe("demo", [views, "models.best.per_snr=true"]).models["best"].test_views) == ["pink"]


def test_an_entry_named_for_a_kind_is_of_that_kind():
    recipe = load_recipe("demo", ["features={iq: {}}", "models={svm: {}}"])
    assert (recipe.features["iq"].transform.kind, recipe.models["svm"].kind) == ("iq", "svm")


def test_a_model_with_too_few_rows_stops_only_a_build_that_has_it():
    assert "forest" in load_recipe("v2x_paper", ["--scale=0.02", "--only=pooled"]).models
    with pytest.raises(InputError, match=r"forest_per_snr.per_snr: .*`scale`"):
        load_recipe("v2x_paper", ["--scale=0.02", "--only=per_snr"])


@pytest.mark.parametrize(
    ("one", "other", "differ"),
    [
        ("[]", "[]", False),
        ("[{kind: frequency_offset, offset: 9 kHz}]", "[]", True),
        ("[{kind: frequency_offset, offset: 1 kHz}]", "[frequency_offset]", False),
        ("&drawn [{kind: frequency_offset, offset: {uniform: [-9 kHz, 9 kHz]}}]", "*drawn", True),
    ],
)
def test_a_classs_own_offset_makes_the_carrier_evidence(one, other, differ):
    classes = f"classes={{a: {{simulate: tone, impairments: {one}}}, b: {{simulate: tone, impairments: {other}}}}}"
    recipe = load_recipe("demo", [classes])
    assert task_of(recipe.models["best"], recipe.design, recipe.features["spec"].transform).uses_carrier == differ
