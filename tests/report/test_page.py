import json

import pytest

from rffactory.report.page import good_from
from support import SMALL, run


def test_the_report_shows_its_scores_and_pictures_offline(small, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto((small / "report/index.html").as_uri())
    assert [url for url in requested if not url.startswith("data:")] == [page.url]
    widths = page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth)")
    # Two on the first screen, two learning curves, two for the three SNRs, and one for each class.
    assert (len(widths), min(widths) > 250) == (10, True)
    scores = json.loads((small / "report/metrics.json").read_text())["models"]["cnn"]
    text = page.inner_text("body")
    for expected in (f"{scores['views']['faint']['balanced_accuracy']:.3f}", "Seed 3", "simulate: lfm", "torch"):
        assert expected in text
    first_screen = page.inner_text(".cards")
    for expected in (f"{scores['balanced_accuracy']:.3f}", "Chance is 0.250", "predict data/small/models/cnn FILE"):
        assert expected in first_screen
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
    page.eval_on_selector_all("details", "folds => folds.forEach(fold => fold.open = true)")
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ({"-10": 0.95, "-5": 0.8, "0": 0.9, "5": 1, "clean": 0.5}, 0),
        ({"0": 0.95, "5": 0.85}, None),
        ({"0": 1}, None),
    ],
)
def test_a_model_is_good_from_where_it_stays_good(scores, expected):
    assert good_from({"levels": {snr: {"balanced_accuracy": own} for snr, own in scores.items()}}) == expected


def test_a_class_name_stays_text(tmp_path, page):
    name = r"<script>document.title='run'</script> $\x$ ../é"
    run(tmp_path, SMALL.replace("sweep:", f"{json.dumps(name)}:"), "--set", "models.cnn.epochs=1")
    page.goto((tmp_path / "data/small/report/index.html").as_uri())
    assert page.title().startswith("small")
    assert name in page.inner_text("body")
