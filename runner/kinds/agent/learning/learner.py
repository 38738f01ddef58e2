"""One fire's dealings with what its job has learnt. The loop and the guide call only this."""

import json
from dataclasses import dataclass, replace

from runner.journal import Record, since_last_prompt
from runner.kinds.agent.conversation import Conversation, Reply
from runner.kinds.agent.learning import sameness, streak
from runner.kinds.agent.learning.ahead import read_ahead
from runner.kinds.agent.learning.news import Newsroom
from runner.kinds.agent.learning.observing import steps_taken
from runner.kinds.agent.learning.origins import calendar_of, digest, words_of
from runner.kinds.agent.learning.plain_reads import INWARD_TOOLS, PlainReads, arguments_of, has_failed
from runner.kinds.agent.prompt import now, without_time
from runner.kinds.agent.replies import said_for_the_model
from runner.learnt import Cost, LastFire, Learnt
from runner.run import Ending, Run, Stop
from runner.skills import Skill
from runner.spec import Outcome, Plan
from runner.tools.tool import Tool


@dataclass(frozen=True, slots=True)
class Choice:
    """Marks a question of the guide's as one about what to read, whose answer can be learnt."""

    name: str  # the same at each fire
    # What the answer depends on, where the question also has samples that change. Else all of the question.
    rests_on: str | None = None
    words: str = ""  # for the owner, where the call that follows differs at each fire

    def basis(self, question: str, answer: str) -> str:
        if self.rests_on is None:
            return digest(without_time(question, date=True))
        borrowed = words_of(answer) & words_of(without_time(question, date=True))
        return digest(repr((self.rests_on, sorted(borrowed))))


class Unchanged(Stop):
    def __init__(self, report: str) -> None:
        super().__init__(Outcome.OK, "")
        self.ending = Ending(outcome=Outcome.OK, report=report, silent=not report, unchanged=True)


class Learner:
    def __init__(self, run: Run, conversation: Conversation, skills: list[Skill]) -> None:
        self._run, self._conversation = run, conversation
        does_the_task = not (conversation.thread or conversation.is_follow_up)
        self._learnt = run.spec.learnt if does_the_task else None
        self._news = Newsroom(run.spec, conversation) if does_the_task and run.spec.options.memory else None
        self._skills = "\n".join(skill.instructions for skill in skills)
        self._plan, self._instructions = Plan(), ""
        if self._news:
            conversation.arranged = self._news.arranged

    def begin(self, plan: Plan, instructions: str) -> Plan:
        """The plan for the guide to follow: an open one, where its steps kept ending in the model's own reads."""
        self._plan, self._instructions = plan, instructions
        if self._news:
            self._news.plan = plan
        steps = self._learnt.in_force if self._learnt else ()
        decides = plan.condition or plan.calls or plan.changes
        return (
            replace(plan, open=True) if steps and not (decides or any(s.is_answer for s in steps)) else plan
        )

    async def read_ahead(self, tools: list[Tool]) -> None:
        if self._learnt and (steps := self._learnt.in_force):
            await read_ahead(steps, tools, self._conversation, self._run, now(self._run.spec))

    def recall(self, name: str, choice: Choice, question: str) -> None:
        """Journals the answer that the model has kept giving, so that it is not asked. A second try is."""
        if not self._learnt or any(each["choice"] == choice.name for each in self._records("choice")):
            return
        if any(each["name"] == name for each in self._records("answer")):
            return
        today = calendar_of(now(self._run.spec))
        for step in (each for each in self._learnt.in_force if each.is_answer and each.name == choice.name):
            if step.basis == (choice.basis(question, step.value),) and today >= {*step.calendar}:
                said = {"text": step.value, "finish": "stop", "tokens_in": 0, "tokens_out": 0}
                self._conversation.record("answer", sync=False, name=name, learnt=True, **said)
                return

    def note(self, name: str, choice: Choice, question: str, answer: object) -> None:
        if self._learnt and not any(each["name"] == name for each in self._records("choice")):
            value = json.dumps(answer, sort_keys=True, ensure_ascii=False)
            fields = {"choice": choice.name, "value": value, "basis": choice.basis(question, value)}
            learnt = self.has_just_recalled()
            self._conversation.record(
                "choice", sync=False, name=name, learnt=learnt, words=choice.words, **fields
            )

    def expects(self, step: Choice) -> bool:
        """Whether its fires have kept coming to this step of the guide's, which `needed` tells."""
        self.recall(step.name, step, "")
        if expected := any(each["name"] == step.name for each in self._records("answer")):
            self.needed(step)
        return expected

    def needed(self, step: Choice) -> None:
        self.note(step.name, step, "", True)

    def has_nothing_new(self) -> bool:
        return self._news is not None and self._news.has_nothing_new()

    def wants_each_new_item(self) -> bool:
        return self._news is not None and self._news.wants_each_new_item()

    def has_just_recalled(self) -> bool:
        return any(each.get("learnt") for each in self._records("answer", "calls")[-1:])

    def stop_if_unchanged(self) -> None:
        """Comes before each request, since only then is it known what the model would be shown."""
        last = self._learnt.last if self._learnt else None
        if last and self._instructions and last.inputs == self._inputs():
            said = said_for_the_model(last.report or "[SILENT]", self._run.mask)
            self._conversation.record("reply", **said, by_code=bool(last.report))
            raise Unchanged(last.report)

    def conclude(self, ending: Ending) -> Ending:
        if self._run.spec.rehearsal:
            return ending
        if self._news and ending.outcome is Outcome.OK and not ending.unchanged:
            if self._news.has_nothing_new():  # so whatever it says is repeated, or made up
                ending = replace(ending, report="", silent=True, unverified=())
            ending = replace(ending, news=self._news.news_in("" if ending.silent else ending.report))
        return replace(ending, learnt=self._after(self._learnt, ending)) if self._learnt else ending

    def _after(self, learnt: Learnt, ending: Ending) -> Learnt:
        conversation, spec = self._conversation, self._run.spec
        repeated = [call for call in conversation.calls if call.learnt]
        if any(call.output is not None and has_failed(call, conversation) for call in repeated):
            return streak.dropped(learnt)
        if ending.outcome not in (Outcome.OK, Outcome.ERROR) or ending.source_down:
            return replace(learnt, last=None)
        reads, moment = PlainReads(self._run, self._plan, conversation), now(spec)
        own = [call for turn in conversation.turns if isinstance(turn, Reply) for call in turn.calls]
        ahead = [call for call in repeated if (call.name, arguments_of(call)) in _keys(learnt)]
        answers = [(each["choice"], each["value"]) for each in self._records("choice") if each["learnt"]]
        fire = streak.Fire(
            good=ending.outcome is Outcome.OK and not ending.unverified,
            unchanged=ending.unchanged,
            taken=steps_taken(reads, _keys(learnt), moment),
            repeated={*answers, *((call.name, arguments_of(call)) for call in ahead)},
            calls=len(ahead) + sum(call.name not in (*INWARD_TOOLS, "remember") for call in own),
            cost=self._cost(),
        )
        last, report = learnt.last if ending.unchanged else None, "" if ending.silent else ending.report
        if fire.good and not last and sameness.would_repeat(reads, report, self._skills, moment):
            last = LastFire(self._inputs(), report)
        return replace(streak.after(learnt, fire), last=last)

    def _inputs(self) -> str:
        return sameness.inputs_of(self._run, self._conversation, self._instructions)

    def _records(self, *kinds: str) -> list[Record]:
        return [
            each for each in since_last_prompt(self._conversation.journal.records) if each["type"] in kinds
        ]

    def _cost(self) -> Cost:
        """Without the making of the plan, which later fires do not pay for anyway."""
        records = self._records("plan", "answer", "reply")
        start = next((place for place, each in enumerate(records) if each["type"] == "plan"), 0)
        spent = [each["tokens_in"] + each["tokens_out"] for each in records[start:] if "tokens_in" in each]
        return Cost(sum(map(bool, spent)), sum(spent))


def _keys(learnt: Learnt) -> set[tuple[str, str]]:
    return {step.key for step in learnt.steps}
