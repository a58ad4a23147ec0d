"""The `models` assets."""

from rffactory.assets.stage import Work, Written


def write_model(work: Work) -> Written:
    """A trained model in a folder that stands alone, with its predictions."""
    from rffactory.report import score_plots
    from rffactory.training.fit import Fit, run_fit

    fit = Fit.of_splits(work.name, work.build.recipe.models[work.name], work.build.dataset())
    history = run_fit(fit, work.folder, work.accelerator.torch_device())
    summary: dict[str, float] = {
        "examples": len(fit.train),
        "epochs": len(history.train_loss),
        "best_epoch": history.best_epoch,
    }
    if history.val_balanced_accuracy:
        summary["val_balanced_accuracy"] = round(history.val_balanced_accuracy[history.best_epoch - 1], 4)
    return Written(summary, score_plots.learning(vars(history)))
