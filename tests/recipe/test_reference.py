import pytest

from rffactory.recipe.reference import reference_text
from support import CHECKOUT


@pytest.fixture(scope="module")
def text():
    return reference_text()


def section(text, heading):
    return text.partition(f"\n### {heading}\n")[2].partition("\n#")[0]


def test_the_page_is_up_to_date(text):
    assert (CHECKOUT / "docs/reference.md").read_text("utf-8") == text, "Run `make reference`."


def test_a_row_has_the_unit_the_tightest_bounds_and_the_default(text):
    assert "| `hop_level_db` | dB, 0 to 200 | `0` |" in text  # a decibel's own bounds are ±200
    assert "| `offset` | Hz, ±1e12 | `1 kHz` |" in section(text, "frequency_offset")
    assert "| `length` | integer, 16 to 16,777,216 | required |" in text


def test_a_shared_setting_stands_once(text):
    assert text.count("| `hop_order` |") == 1
    assert "`symbol_rate`" not in section(text, "psk")
    assert "(#keyed-settings)" in section(text, "psk")
    assert "`symbol_rate`" in section(text, "Keyed settings")


def test_every_key_has_a_meaning(text):
    assert [line for line in text.splitlines() if line.startswith("| `") and line.endswith("|  |")] == []
