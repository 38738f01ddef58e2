"""Holding a report, or a silence, against what the fire has read and done."""

from dataclasses import dataclass, replace
from functools import partial

from runner.kinds.agent.checks.claims import claims
from runner.kinds.agent.checks.confirming import defused, unconfirmed
from runner.kinds.agent.checks.evidence import Evidence, found_nothing, is_account, target
from runner.kinds.agent.checks.illusions import illusions
from runner.kinds.agent.checks.verdict import Objection, error
from runner.kinds.agent.checks.wording import says_only_done
from runner.kinds.agent.prompt import now
from runner.run import Ending
from runner.spec import Outcome, Plan, RunSpec
from runner.web.addresses import same_address

NAMED_IN_A_NOTE = 10
NO_MEANS = "it has no tool that can do this, so nothing was done. Name an address to call, or give it a tool"


@dataclass(frozen=True, slots=True)
class Review:
    spec: RunSpec
    plan: Plan
    files: list[str]  # those that the task names
    evidence: Evidence

    def of(self, said: Ending | Objection, *, by_code: bool = False) -> Ending | Objection:
        """`by_code`: what the report says was done, the guide wrote."""
        down = self._down()
        ending = said.otherwise if isinstance(said, Objection) else said
        read_none = not any(self._is_source(target(call)) or not target(call) for call in self.evidence.reads)
        if down and (ending.silent or ending.outcome is not Outcome.OK or read_none):
            reason = f"could not read {'; '.join(f'{name}: {why}' for name, why in down.items())}"
            told = said is ending and ending.outcome is Outcome.OK
            report = defused(ending.report, self._unconfirmed(ending.report)) if told else ""
            return Ending(outcome=Outcome.ERROR, reason=reason, report=report, source_down=True)
        if isinstance(said, Objection) or said.outcome is not Outcome.OK:
            return said
        if objection := self._unread() or (None if by_code else self._undone(said)):
            return objection
        doubts = (*said.unverified, *(f"{name} could not be read." for name in down), *self._failed_calls())
        doubts += illusions(self.evidence.calls, f"{self.spec.task}\n{said.report}")
        if said.silent and self.evidence.condition_holds:
            doubts += (f"It had found: {self.plan.met}",)
        if said.silent:
            return (
                replace(said, silent=False, report="It found nothing to report.", unverified=doubts)
                if doubts
                else said
            )
        if not (items := self._unconfirmed(said.report)):
            return replace(said, unverified=doubts)
        flagged = replace(said, report=defused(said.report, items), unverified=(*items, *doubts))
        note = (
            f"What you read does not say this: {', '.join(items[:NAMED_IN_A_NOTE])}. "
            "Give the whole report again, with that corrected or left out."
        )
        return flagged if by_code else Objection("unconfirmed", note, flagged)

    @property
    def _addresses(self) -> tuple[str, ...]:
        return (*self.plan.sources, *self.plan.unclear)

    def _is_source(self, name: str) -> bool:
        return not any(same_address(name, each) for each in self.plan.calls)

    def _down(self) -> dict[str, str]:
        """The task's own sources that failed, and were not had in another way."""
        made = [call for call in self.evidence.calls if not call.failed]
        down = {}
        for name, why in self.evidence.errors.items():
            if any(same_address(name, each) for each in self._addresses):
                # An API's base address, say, from which the model went on to the right one.
                beside = (target(call) for call in made if call.name == "fetch")
                had = any(
                    same_address(url, name)
                    or (url.startswith(f"{name.rstrip('/')}/") and not self._named(url))
                    for url in beside
                )
            elif any(is_account(call) and target(call) == name for call in self.evidence.calls):
                had = False
            else:
                had = name not in self.files or name in self.plan.changes
                had = had or any(target(call).endswith(f"/{name}") for call in made)
            if not had and not why.startswith("The owner did not approve"):
                down[name] = why.removeprefix(f"{name}: ").rstrip(".")
        return down

    def _named(self, url: str) -> bool:
        return any(same_address(url, each) for each in (*self._addresses, *self.plan.calls))

    def _failed_calls(self) -> list[str]:
        evidence = self.evidence
        doubts = [f"The call to {url} failed." for url in self.plan.calls if url in evidence.errors]
        # A simple task whose step went wrong, and which the model then answered without mending that.
        last = evidence.calls[-1] if evidence.calls and not self.plan.open else None
        if (
            last
            and last.failed
            and not last.illusion
            and target(last) not in evidence.errors
            and not found_nothing(evidence.texts[-1])
        ):
            doubts.append(f"Its last step, {last.name}, failed.")
        # Reading on settles a doubt about the sources, and none about a change.
        elif evidence.doubt and (self.plan.changes or all(call.label for call in evidence.reads)):
            doubts.append(evidence.doubt)
        return doubts

    def _unread(self) -> Objection | None:
        evidence = self.evidence
        # With no folder to look in, a command that failed has told it nothing.
        blind = self.plan.needs == "facts" and not self.spec.options.workspace
        if (
            any(not (blind and call.failed) for call in evidence.reads)
            or evidence.given
            or evidence.may_have_written
        ):
            return None
        # A bare name, as in "remind me to renew example.org", need not be a source.
        urls = [*self.plan.sources, *(url for url in self.plan.unclear if url in self.spec.task)]
        files = self.files if self.spec.options.workspace else self.plan.files
        if named := [*urls, *files][:NAMED_IN_A_NOTE]:
            note = f"You have not read {', '.join(named)}. Read what the task is about, and then report."
            return Objection("undone", note, error(f"the model answered without reading {', '.join(named)}"))
        if self.plan.needs == "facts":
            note = (
                "You have read nothing, so you cannot know that. Look it up, or say that it cannot be done."
            )
            reason = "it read nothing that could answer this. Name a web address in the task, or give it a workspace"
            return Objection("undone", note, error(reason))
        return None

    def _undone(self, said: Ending) -> Objection | None:
        evidence, plan = self.evidence, self.plan
        fetched = [target(call) for call in evidence.succeeded("fetch")]
        called = any(same_address(url, each) for url in fetched for each in (*plan.calls, *plan.unclear))
        made = {
            "file": evidence.may_have_written,
            "call": evidence.may_have_acted or called,
            "note": evidence.may_have_written or bool(evidence.succeeded("remember")),
        }
        # A report on what others have changed reads much like a claim.
        acts = plan.needs in ("command", "action")
        owed = acts or bool(plan.changes or plan.calls)
        reporting = (
            not owed and plan.guided and bool(evidence.given or evidence.reads or plan.needs == "nothing")
        )
        claimed = claims(said.report, first_person_only=reporting)
        if plan.needs == "nothing":  # the "I" of a verse or a joke may send or order anything
            claimed.discard("call")
        if evidence.succeeded("send_file"):  # which is what "I have sent it" then means
            claimed.discard("call")
        note = "No call of yours has done that. Do it now, or say that it cannot be done."
        if not all(made[kind] for kind in claimed):
            return Objection("undone", note, error("the model claimed a change that no call made"))
        enough = made["call"] if acts else made["file"] or made["call"]
        had_no_cause = bool(plan.condition) and not evidence.condition_holds
        owes_an_answer = (had_no_cause and not enough) if owed else plan.needs == "facts"
        if owes_an_answer and says_only_done(said.report):
            note = "That tells the owner nothing. Give the answer itself."
            return Objection("undone", note, error("the model said that it was done, and gave no answer"))
        if not owed or enough or self.spec.rehearsal or had_no_cause:
            return None
        if plan.needs == "action" and not made["note"]:
            return Objection("undone", note, replace(error(NO_MEANS), retryable=False))
        doubt = "It only wrote things down." if made["note"] else "Nothing was changed or called."
        flagged = replace(said, silent=False, unverified=(*said.unverified, doubt))
        return Objection("undone", "That is not done yet. Do what the task asks, or say why not.", flagged)

    def _unconfirmed(self, report: str) -> list[str]:
        evidence = self.evidence
        # A verse or a practice question rests on nothing, but a link can still be made up.
        sourceless = not (evidence.reads or evidence.given or evidence.errors or self.plan.needs == "facts")
        check = partial(unconfirmed, report, now=now(self.spec), links_only=sourceless)
        items = check(evidence.texts)
        # "Down from 45" may draw on memory. A report that draws on nothing else is yesterday's.
        if items and evidence.memory and (sourceless or items != check(evidence.texts[:1])):
            return check([*evidence.texts, *evidence.memory])
        return items
