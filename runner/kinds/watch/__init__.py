"""Watches: read a URL or a command, and speak only when something changed. Cheap to import."""

from runner.kinds.watch.options import check
from runner.run import Ending, Failure, Run
from runner.spec import Outcome

__all__ = ["check", "run_watch"]


async def run_watch(run: Run) -> Ending:
    """One look. `Ending.seen` is for the next look's `spec.seen`, once its news has been reported."""
    from runner.kinds.watch.look import look

    number = None
    try:
        check(run.spec.options)
        if run.spec.options.mail:
            from runner.kinds.watch.mail import look_at_mail

            report, packed = await look_at_mail(run)
        else:
            report, seen = await look(run)
            packed, number = seen.packed(), seen.number
    except Failure as failure:
        return Ending(outcome=Outcome.ERROR, reason=str(failure))
    return Ending(outcome=Outcome.OK, report=report, silent=not report, seen=packed, number=number)
