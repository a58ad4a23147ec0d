"""The checks of the `mixed` asset and of the `models`. Each set is a stage, and so runs again only when it must."""

from rffactory.assets.stage import Work, Written
from rffactory.audit.data import audit_data
from rffactory.audit.evidence import Evidence
from rffactory.audit.trials import try_model


def write_audit(work: Work) -> Written:
    evidence = Evidence(work.build.dataset(), work.build.cache, work.compute.map)
    return Written(manifest={"checks": audit_data(evidence, work.build.recipe.audit)})


def write_trials(work: Work) -> Written:
    with work.accelerator.held() as device:
        return Written(manifest={"checks": try_model(work.build.recipe, work.name, work.build.dataset(), device)})
