from rffactory.recipe.load import load_recipe


def test_a_model_is_tested_on_a_view_at_its_own_snr_unless_the_view_has_one():
    views = "views={pink: {noise: coloured}, faint: {snr_db: -15}}"
    tested = load_recipe("demo", [views, "models.best.snr_db=10"]).models["best"].test_views
    assert {name: view.levels for name, view in tested.items()} == {"pink": [10], "faint": [-15]}
    assert list(load_recipe("demo", [views, "models.best.per_snr=true"]).models["best"].test_views) == ["pink"]


def test_an_entry_named_for_a_kind_is_of_that_kind():
    recipe = load_recipe("demo", ["features={iq: {}}", "models={svm: {}}"])
    assert (recipe.features["iq"].transform.kind, recipe.models["svm"].kind) == ("iq", "svm")
