"""Deciding whether an answer ends the run, or goes back to the model."""

from dataclasses import dataclass, replace

from runner.journal import Record
from runner.kinds.agent.checks.evidence import Evidence
from runner.kinds.agent.checks.review import Review
from runner.kinds.agent.checks.verdict import Objection, verdict
from runner.kinds.agent.conversation import Conversation, Reply
from runner.kinds.agent.guide.named import files_in
from runner.run import Ending, Run
from runner.spec import Outcome, Plan


@dataclass(frozen=True, slots=True)
class Judge:
    run: Run
    conversation: Conversation
    plan: Plan

    def on_reply(self, reply: Reply, tools: list[str]) -> Ending | Objection:
        record = reply.record
        if record.get("by_code"):
            said: Ending | Objection = Ending(outcome=Outcome.OK, report=record["text"])
        else:
            said = verdict(record["text"], record["finish"], tools)
        if isinstance(said, Ending) and said.outcome is Outcome.OK:
            said = replace(said, unverified=tuple(record.get("doubts", ())))
        return self.on(said, by_code=record.get("by_code", False))

    def on(self, said: Ending | Objection, *, by_code: bool = False) -> Ending | Objection:
        """An objection only where the model has not had its chance yet."""
        had = self._objections()
        if not self.conversation.thread:  # a helper's words are checked where they reach a report
            files = [] if self.conversation.is_follow_up else list(files_in(self.run))
            review = Review(self.run.spec, self.plan, files, Evidence.of(self.conversation))
            said = review.of(said, by_code=by_code)
        if isinstance(said, Objection) and said.kind not in had:
            return said
        ending = said.otherwise if isinstance(said, Objection) else said
        if isinstance(said, Objection) and self.plan.guided:
            # It has had its chance under a schema, and a retry would only pay for the same again.
            ending = replace(ending, retryable=False)
        if ending.silent and "unconfirmed" in had:
            # It had something to tell, and must not get out of the doubt by saying nothing.
            first = had["unconfirmed"]
            return Ending(outcome=Outcome.OK, report=first["report"], unverified=tuple(first["unverified"]))
        return ending

    def send_back(self, objection: Objection, note: str) -> None:
        ending = objection.otherwise
        self.conversation.record(
            "note",
            text=f"[{note}]",
            objection=objection.kind,
            report=ending.report,
            unverified=ending.unverified,
        )

    def _objections(self) -> dict[str, Record]:
        """Those of this run. A retry gets its chances anew."""
        return {
            record["objection"]: record
            for record in self.conversation.journal.records
            if "objection" in record
            and (record["run"], record["thread"]) == (self.run.spec.run_id, self.conversation.thread)
        }
