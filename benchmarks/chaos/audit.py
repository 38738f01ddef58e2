"""Holds the bot's books against the schedule's arithmetic, the files, the model's log and the room."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import StrEnum

from benchmarks.chaos.work import EDITION, STAMP, job_of

INTERRUPTED = ("killed", "lost")
_REPLY = re.compile(r"✅ (\S+) is (?:set|changed)")
_REPORT = re.compile(r"✅ (\S+)(?: has recovered)? · ")
_REMINDER = re.compile(r"🔔 (\S+)")
_INTERRUPTION = re.compile(r"⚠️ (\S+)(?: \(and \d+ more\))? was (?:killed|lost)(?:(?s:.*)All \d+ jobs: (.*))?")
_OUTAGE = re.compile(r"\S+ local is (not working|back)")
_DISK = re.compile(r"⛔ The disk is (full)|✅ There is (room) on the disk")
# What a full disk may rightly cause: a script whose report is lost, and a write that cannot be snapshotted.
_NO_ROOM = "the disk is full"
_FOR_LACK_OF_ROOM = re.compile(
    rf"(?:❌|⚠️) script-.*(?:{_NO_ROOM}|has settled)|✅ script-.* has (?:recovered|settled)"
    rf"|✋ .*(?:disk has no room|{_NO_ROOM})|⚠️ agent-.* request is withdrawn",
    re.DOTALL,
)
_BUNDLE = re.compile(r"📬 ")
_OTHER = re.compile(r"Nightbell is ready|.* is now pinned to |.* was skipped: ", re.DOTALL)


class Fault(StrEnum):
    UNACCOUNTED = "fires unaccounted for"
    STARTED_TWICE = "fires started twice"
    CALL_REPEATED = "tool calls repeated"
    WRONG_EDITION = "fires that ran another task than the job had"
    JOB_FAILED = "failures counted against a job"
    MESSAGE_LOST = "messages lost"
    MESSAGE_DOUBLED = "messages doubled"
    MESSAGE_UNREADABLE = "messages undecryptable"
    MESSAGE_DISORDER = "messages out of order"
    MESSAGE_STRAY = "messages that nothing explains"
    COMMAND_LOST = "commands lost"
    COMMAND_TWICE = "commands run twice"
    COMMAND_DISORDER = "commands out of order"
    PROCESS_LEFT = "processes left"
    TRACEBACK = "tracebacks in the log"


@dataclass
class Findings:
    kills: Counter
    outages: Counter
    commands: int
    messages: int
    edits: int = 0
    started: int = 0
    tool_calls: int = 0
    outcomes: Counter = field(default_factory=Counter)  # of the due fires
    faults: dict = field(default_factory=lambda: defaultdict(list))

    def note(self, fault, detail):
        self.faults[fault].append(detail)

    def compare(self, expected, found, missing, surplus):
        for fault, difference in ((missing, expected - found), (surplus, found - expected)):
            for each in difference.elements():
                self.note(fault, each)


def audit(evidence):
    findings = Findings(evidence.kills, evidence.outages, len(evidence.commands), len(evidence.timeline))
    asked = defaultdict(list)
    for request in evidence.requests:
        asked[job_of(request)].append(request)
    for task in [*evidence.grids, *evidence.one_shots]:
        fires = defaultdict(list)
        for run in evidence.books.runs.get(task.name, []):
            fires[run.fire].append(run)
        fires = list(fires.values())
        _arithmetic(findings, task, fires, evidence.grids.get(task))
        _effects(findings, task, fires, evidence.traces.get(task.name, []), asked[task.name])
        _editions(findings, task, fires, evidence.edits.get(task, []), asked[task.name])
    _commands(findings, evidence)
    _reports(findings, evidence)
    _alerts(findings, evidence)
    _outbox(findings, evidence)
    for process in evidence.processes:
        findings.note(Fault.PROCESS_LEFT, process)
    for line in re.findall(r"(.*)\nTraceback", evidence.log):
        findings.note(Fault.TRACEBACK, line)
    return findings


def _arithmetic(findings, task, fires, grid):
    """Every due instant belongs to one fire, which has ended. A late fire, or a row of skips, stands for several."""
    covered = 0
    for attempts in fires:
        first, last = attempts[0], attempts[-1]
        covered += first.count
        findings.outcomes[last.status] += 1
        findings.outcomes["joined to another"] += first.count - 1
        findings.started += first.started_at is not None
        if any(run.live for run in attempts):
            findings.note(Fault.UNACCOUNTED, f"{task.name}: {last.id} never ended")
        lost_its_report = task.kind == "script" and _NO_ROOM in last.reason
        if last.failures or (last.status in ("error", "timeout") and not lost_its_report):
            findings.note(Fault.JOB_FAILED, f"{task.name}: {[run.reason for run in attempts]}")
        if grid:
            number = (first.due_at - grid.first) / grid.period + 1
            lowest = covered - first.count + 1 if first.status == "skipped" else covered
            if not lowest - 0.001 < number < covered + 0.001:
                findings.note(Fault.UNACCOUNTED, f"{task.name}: fire {number:.3f} stands at place {covered}")
                covered = round(number)
    least, most = (
        (grid.fires_until(grid.paused_after), grid.fires_until(grid.paused_before)) if grid else (1, 1)
    )
    if not least <= covered <= most:
        fault = Fault.UNACCOUNTED if covered < least else Fault.STARTED_TWICE
        findings.note(fault, f"{task.name}: {covered} recorded, {least} due")


def _during(attempts, instant):
    return any(
        run.started_at and run.started_at <= instant < (run.finished_at or instant + 1) for run in attempts
    )


def _effects(findings, task, fires, trace, requests):
    """Every line in a job's file was written during a fire, no step twice, and all that a report says is there."""
    unclaimed = set(trace)
    for attempts in fires:
        last = attempts[-1]
        lines = [(step, stamp) for step, stamp in trace if _during(attempts, float(stamp))]
        unclaimed -= set(lines)
        stamps = {stamp for _, stamp in lines}
        steps_seen = [len(request.results) for request in requests if _during(attempts, request.at)]
        if len({step for step, _ in lines}) < len(lines) or steps_seen != sorted(steps_seen):
            fault = Fault.STARTED_TWICE if task.kind == "script" else Fault.CALL_REPEATED
            findings.note(fault, f"{task.name}: {last.fire} wrote {lines}")
        if task.kind == "agent":
            findings.tool_calls += len(lines)
        if last.status == "ok":
            reported = set(STAMP.findall(last.summary))
            if not reported <= stamps or (task.kind == "script" and not reported):
                findings.note(Fault.UNACCOUNTED, f"{task.name}: {last.id} says {reported}, and wrote {lines}")
    for line in unclaimed:
        findings.note(Fault.UNACCOUNTED, f"{task.name}: no fire wrote {line}")


def _editions(findings, task, fires, edits, requests):
    """A fire does the task that the job had when it began, however long it had waited."""
    findings.edits += len(edits)
    for first, *_ in fires:
        texts = [request.text for request in requests if _during([first], request.at)]
        for edition in EDITION.findall(" ".join(texts) if task.kind == "agent" else first.summary):
            # A reminder has no process: one that a kill caught is begun by the next bot.
            begun_by = first.finished_at if task.kind == "reminder" else first.started_at
            least = sum(answered < first.started_at for _, answered in edits)
            most = sum(sent < begun_by for sent, _ in edits)
            if not least <= int(edition) <= most:
                findings.note(Fault.WRONG_EDITION, f"{task.name}: {first.id} ran {edition}, and not {least}")


def _matches(pattern, evidence):
    """A backlog is sent as one message, which has a paragraph for each."""
    bodies = []
    for one in evidence.timeline:
        bundled = _BUNDLE.match(one.body) or one.content["msgtype"] == "m.notice"
        bodies += one.body.split("\n\n") if bundled else [one.body]
    return [(found, body) for body in bodies if (found := pattern.match(body))]


def _commands(findings, evidence):
    answered = [found[1] for found, _ in _matches(_REPLY, evidence)]
    findings.compare(Counter(evidence.commands), Counter(answered), Fault.COMMAND_LOST, Fault.COMMAND_TWICE)
    if list(dict.fromkeys(answered)) != [name for name in evidence.commands if name in answered]:
        findings.note(Fault.COMMAND_DISORDER, answered)


def _reports(findings, evidence):
    """Each good run is in the room once, in the order of their ends, with the stamps that its file holds."""
    heard = defaultdict(list)
    for found, body in _matches(_REPORT, evidence) + _matches(_REMINDER, evidence):
        heard[found[1]].append((found[1], *STAMP.findall(body.partition("\n")[0])))
    for name in {*evidence.books.runs, *heard}:
        good = [run for run in evidence.books.runs.get(name, []) if run.status == "ok"]
        good.sort(key=lambda run: run.finished_at)  # a late fire can be claimed before an earlier one's retry
        expected = [(name, *STAMP.findall(run.summary)) for run in good]
        findings.compare(Counter(expected), Counter(heard[name]), Fault.MESSAGE_LOST, Fault.MESSAGE_DOUBLED)
        if expected != heard[name] and sorted(expected) == sorted(heard[name]):
            findings.note(Fault.MESSAGE_DISORDER, name)


def _alerts(findings, evidence):
    """Alerts with one cause are sent as one, so a job may be named less often than it was interrupted."""
    named = Counter(
        name for found, _ in _matches(_INTERRUPTION, evidence) for name in (found[2] or found[1]).split(", ")
    )
    for name, runs in evidence.books.runs.items():
        interrupted = sum(run.status in INTERRUPTED for run in runs)
        if named[name] > interrupted or (interrupted and not named[name]):
            fault = Fault.MESSAGE_DOUBLED if named[name] else Fault.MESSAGE_LOST
            findings.note(fault, f"{name} was interrupted {interrupted} times, and named {named[name]} times")
    news = [found[1] for found, _ in _matches(_OUTAGE, evidence)]
    if news != (["not working", "back"] * len(news))[: len(news)]:
        findings.note(Fault.MESSAGE_DOUBLED, f"of the model server: {news}")
    news = [found[1] or found[2] for found, _ in _matches(_DISK, evidence)]
    if news != ["full", "room"] * (len(news) // 2) or len(news) > 2 * evidence.outages["full disk"]:
        findings.note(Fault.MESSAGE_DOUBLED, f"of the disk: {news}")


def _outbox(findings, evidence):
    """The room holds just what the outbox says was sent, and nothing of a kind that is not counted above."""
    in_room = {message.event: message for message in evidence.timeline}
    sent = set(evidence.books.sent.values())
    for event in sent - set(in_room):
        findings.note(Fault.MESSAGE_LOST, event)
    for message in evidence.books.unsent:
        findings.note(Fault.MESSAGE_LOST, f"{message.state}: {message.body}")
    known = (_REPLY, _REPORT, _REMINDER, _INTERRUPTION, _OUTAGE, _DISK, _FOR_LACK_OF_ROOM, _BUNDLE, _OTHER)
    for event, message in in_room.items():
        if not (message.encrypted and message.readable):
            findings.note(Fault.MESSAGE_UNREADABLE, message.body)
        elif event not in sent:
            if event not in evidence.books.continued:
                findings.note(Fault.MESSAGE_DOUBLED, message.body)
        elif not any(pattern.match(message.body) for pattern in known):
            findings.note(Fault.MESSAGE_STRAY, message.body)
