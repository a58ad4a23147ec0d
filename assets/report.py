"""The `report` asset."""

from rffactory.assets.stage import Work, Written


def write_report(work: Work) -> Written:
    """Every model's scores on the test split, as `index.html` and `metrics.json`."""
    from rffactory.report import page

    metrics, picture = page.write_report(
        work.build.recipe, work.build.dataset(), work.folder, work.accelerator.torch_device()
    )
    scores = {
        f"{name} balanced accuracy": round(model["balanced_accuracy"], 4) for name, model in metrics["models"].items()
    }
    return Written({"models": len(scores)} | scores, picture)
