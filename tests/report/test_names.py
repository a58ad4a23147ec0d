from hypothesis import given
from hypothesis import strategies as st

from rffactory.report.names import distinct


def test_long_names_lose_the_words_that_they_share():
    names = [f"Acme wireless doorbell, model {number} (2019 revision)" for number in (100, 101)]
    assert distinct(names) == ["100", "101"]
    assert distinct(["lte_v2x", "nr_v2x"]) == ["lte_v2x", "nr_v2x"]


@given(st.lists(st.text("ab _", min_size=1, max_size=30), min_size=1, max_size=30, unique=True))
def test_short_names_fit_and_differ(names):
    shown = distinct(names, 8)
    assert len(set(shown)) == len(names)
    assert max(map(len, shown)) <= 8
