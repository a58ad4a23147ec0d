"""The `models` assets."""

from rffactory.assets.stage import Work, Written

MOST_LOADERS = 12


def write_model(work: Work) -> Written:
    """A trained model in a folder that stands alone, with its predictions; or one for each SNR."""
    from rffactory.report import example_plots, training_plots
    from rffactory.training.fit import fits_of
    from rffactory.training.run import run_fits

    spec, dataset = work.build.recipe.models[work.name], work.build.dataset()
    with work.accelerator.held() as device:
        loaders = 0 if device.type == "cpu" else min(work.compute.count - 1, MOST_LOADERS)
        run_fits(work.name, spec, dataset, work.folder, device, loaders)
    fits = fits_of(spec, dataset)
    histories = [fit.history(work.folder) for fit in fits]
    first = histories[0]
    summary = {"fits": len(fits), "examples": len(fits[0].train), "epochs": len(first["train_loss"])}
    if len(fits) == 1 and first["val_score"]:
        summary["val_score"] = round(max(first["val_score"]), 4)
    if spec.pretrains:
        return Written(summary, training_plots.rebuilt(spec, dataset, work.folder))
    if not first["train_loss"]:
        return Written(
            summary, example_plots.counts(dataset.identities.assign(snr_db=dataset.snrs).iloc[fits[0].train])
        )
    return Written(summary, training_plots.learning(histories))
