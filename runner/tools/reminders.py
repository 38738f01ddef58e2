"""The owner's coming reminders, for a job such as a morning brief."""

from runner.run import Run


async def reminders(run: Run) -> str:
    return "\n".join(run.spec.reminders) or "No reminders are coming."
