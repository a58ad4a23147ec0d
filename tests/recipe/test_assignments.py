import pytest

from rffactory.core.errors import InputError
from rffactory.recipe.load import load_recipe


def test_set_changes_one_key_even_behind_an_alias():
    settings = ["classes.beacon.frequency.uniform.0=0", "channel[0].offset=1 kHz", "classes.modem=null", "seed=9"]
    design = load_recipe("demo", settings).design
    beacon, sweep = design.signals()[:2]
    assert (beacon.parameters["frequency"].values, sweep.parameters["frequency"].values) == ((0, 70e3), (-70e3, 70e3))
    assert (design.conditions.channel[0].parameters["offset"].values, design.seed) == ((1000,), 9)
    assert "modem" not in design.classes


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("models.best.epoch=2", "Did you mean 'epochs'"),
        ("models.bets.epochs=2", "Did you mean 'best'"),
        ("best.epochs=2", "Write models.best.epochs"),
        ("seed", "KEY=VALUE"),
        ("channel.4.offset=1", "a list of 1"),
    ],
)
def test_a_mistake_in_set_names_the_option(setting, message):
    with pytest.raises(InputError, match=f"--set {setting}: .*{message}"):
        load_recipe("demo", [setting])
