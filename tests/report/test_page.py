import json

from support import SMALL, run


def test_the_report_shows_its_scores_and_pictures_offline(small, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto((small / "report/index.html").as_uri())
    assert [url for url in requested if not url.startswith("data:")] == [page.url]
    widths = page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth)")
    assert len(widths) == 6
    assert min(widths) > 300
    scores = json.loads((small / "report/metrics.json").read_text())["models"]["cnn"]
    text = page.inner_text("body")
    for expected in (f"{scores['views']['faint']['balanced_accuracy']:.3f}", "Seed 3", "simulate: lfm", "torch"):
        assert expected in text
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_class_name_stays_text(tmp_path, page):
    name = r"<script>document.title='run'</script> $\x$ ../é"
    run(tmp_path, SMALL.replace("sweep:", f"{json.dumps(name)}:"), "--set", "models.cnn.epochs=1")
    page.goto((tmp_path / "data/small/report/index.html").as_uri())
    assert page.title().startswith("small")
    assert name in page.inner_text("body")
