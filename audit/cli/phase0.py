"""`audit phase0`."""

import audit
from audit.cli import flags
from audit.cli.output import finish, show, show_json
from audit.cli.parsing import workspace
from reports.records.phase0 import Phase0


def phase0(
    houses: flags.Houses,
    assets: flags.Assets = None,
    out: flags.Out = flags.DEFAULT_OUT,
    dataset: flags.Dataset = None,
    robot: flags.RobotName = None,
    pace: flags.PaceOption = flags.Paces.MOLMOSPACES,
    seed: flags.Seed = 0,
    durations: flags.Durations = None,
    jobs: flags.Jobs = None,
    timeout: flags.Timeout = None,
    scheduler: flags.Scheduler = None,
    as_json: flags.AsJson = False,
) -> None:
    """Run assets, scan, tasks, calibrate and report, and answer the six Phase 0 questions."""
    run = audit.run_phase0(
        houses,
        workspace(
            out,
            assets,
            dataset=dataset,
            robot=robot,
            jobs=jobs,
            timeout_s=timeout,
            scheduler=scheduler,
        ),
        pace=pace.value,
        seed=seed,
        durations=durations,
    )
    if as_json:
        show_json(run.phase0)
    else:
        _show(run.phase0)
        show(f"\nWrote {run.file}. Open {run.page}")
    finish(run.errors)


def _show(result: Phase0) -> None:
    for number, answer in enumerate(result.answers, 1):
        show(f"\n{number}. {answer.question} [{answer.standing}]\n   {answer.answer}")
        for line in answer.evidence:
            show(f"   - {line}")
    show("\nWhere these files contradict the benchmark's assumptions:")
    for each in result.contradictions:
        show(f"   Assumed: {each.assumed}\n     Found: {each.found}")
    if not result.contradictions:
        show("   Nowhere that this run could see.")
