from rffactory.recipe.load import load_recipe
from support import write

HEAD = "sample_rate: 250 kHz\nlength: 1024\nclasses: {a: {simulate: tone}, b: {background: true}}\n"


def test_a_sweep_makes_a_model_for_each_setting_and_shares_what_is_the_same(tmp_path):
    models = "models:\n  tuned: {kind: convnext_v2, start: pre}\n  pre: {kind: convnext_v2_mae, patch: 8, epochs: 40}\n"
    sweeps = (
        "sweeps:\n  s: {model: tuned, settings: {start.patch: [8, 16], freeze: [none, early]}}\n  t: {compare: tuned}"
    )
    file = write(tmp_path, HEAD + models + sweeps)
    recipe = load_recipe(file)
    rows = [recipe.models[row.model] for row in recipe.sweeps["s"].rows]
    assert [(row.start, row.params.patch, row.params.freeze) for row in rows] == [
        ("pre", 8, "none"),
        ("pre", 8, "early"),
        ("s_3_start", 16, "none"),
        ("s_3_start", 16, "early"),
    ]
    assert list(recipe.models) == ["pre", "tuned", "s_2", "s_3_start", "s_3", "s_4"]
    alone = load_recipe(file, ["only=t", "scale=0.25"])
    assert (list(alone.models), alone.models["pre"].params.epochs, alone.design.n_examples) == (
        ["pre", "tuned"],
        10,
        200,
    )
