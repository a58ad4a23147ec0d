"""The `report` asset."""

from rffactory.assets.stage import Work, Written


def write_report(work: Work) -> Written:
    """Every model's scores on the test split, as `index.html` and `metrics.json`."""
    from rffactory.report import page

    build = work.build
    facts = {"build": build.layout(report=work.folder).build_id, "checks": build.checks()}
    with work.accelerator.held() as device:
        metrics, picture = page.write_report(build.recipe, build.dataset(), facts, work.folder, device)
    scores = {
        f"{name} balanced accuracy": round(model["balanced_accuracy"], 4) for name, model in metrics["models"].items()
    }
    return Written({"build": facts["build"], "models": len(scores)} | scores, picture)
