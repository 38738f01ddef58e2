"""What a fire has read and done, as its journal has it."""

import json
import re
from dataclasses import dataclass, field

from runner.journal import since_last_prompt
from runner.kinds.agent.conversation import Call, Conversation, Prompt
from runner.kinds.agent.prompt import is_memory
from runner.spec import UNCONFIRMED
from runner.tools.catalogue import ACCOUNT_TOOLS, TOOLS, entry

_SOURCE_ARGUMENT = {
    "fetch": "url",
    "read_file": "path",
    "list_files": "path",
    "search_files": "pattern",
    "web_search": "query",
    "shell": "command",
}
_INFORMS = {*_SOURCE_ARGUMENT, "reminders", "ask", *ACCOUNT_TOOLS}
RECKONING = ("read_more", "query", "tally")  # these work on what was read already
# A command made only of these, with no redirection, has changed nothing.
_LOOKING = re.compile(
    r"\s*(cat|cd|cut|df|diff|du|echo|[ef]?grep|head|jq|ls|printf|pwd|stat|tail|test|tr|true|wc"
    r"|date(?!.* --?s)|rg(?!.* --pre[ =])|find(?!.* -(delete|exec|ok|fprint|fls))|sort(?!.* (-\w*|--)o)"
    r"|uniq(?!( +-\S+)*( +[^-\s]\S*){2})"  # its second file is its output
    r"|sed(?!.*( -\w*i| --in-place|(?<![-\\a-zA-Z])[gip]*[we]( |$)))"
    r"|awk(?!.*(inplace|system *\(|getline|print[^}]*\0))"
    r"|git (diff|grep|log|shortlog|show|status)(?!.* --output))(\s.*)?|\s*",
    re.S,
)
_QUOTED = re.compile(r"""\\(.)|'([^']*)'|"((?:\\.|[^"\\])*+)["]""", re.S)
# In quotes these mean nothing to the shell. awk has its own > and |, so they leave a mark.
_INERT = str.maketrans(dict.fromkeys(">|", "\0") | dict.fromkeys(";&<$`\n", " "))
_HARMLESS_REDIRECTION = re.compile(r"\d?>&\d|\d?> ?/dev/null")


@dataclass(slots=True)
class Evidence:
    texts: list[str] = field(default_factory=list)  # all that a report may draw on, but for memory
    memory: list[str] = field(default_factory=list)
    given: bool = False  # it had data: a command's output, a report, a payload
    condition_holds: bool = False
    doubt: str = ""  # why the guide left the task to the model, if that puts its result in doubt
    calls: list[Call] = field(default_factory=list)  # those that are over
    errors: dict[str, str] = field(default_factory=dict)  # by address or path: why its last call failed

    @classmethod
    def of(cls, conversation: Conversation) -> "Evidence":
        evidence, journal = cls(condition_holds=conversation.condition_holds), conversation.journal
        evidence.doubt = "".join({each.get("doubt", "") for each in since_last_prompt(journal.records)})
        helpers = sorted({record["thread"] for record in journal.records} - {conversation.thread})
        for turn in conversation.turns:
            if isinstance(turn, Prompt):
                evidence.texts.append(turn.text)
                for label, number in turn.data:
                    evidence._take(label, conversation.outputs[number])
        for thread in (conversation, *(Conversation(journal, each, conversation.mask) for each in helpers)):
            for call in thread.calls:
                # A helper's own words prove nothing. What it read does.
                if call.output is not None and call.name != "subagent":
                    evidence._note(call, thread.result_of(call))
        return evidence

    def _take(self, label: str, text: str) -> None:
        if is_memory(label):
            self.memory += [line for line in text.splitlines() if f"({UNCONFIRMED}: " not in line]
        else:
            self.given = True
            self.texts += [label, text]

    def _note(self, call: Call, result: str) -> None:
        self.calls.append(call)
        if call.label and call.name in RECKONING:  # its first line is a count that code has made
            self.texts.append(result.partition("\n")[0])
        self.texts.append(result)
        if call.failed and (call.name in ("fetch", "read_file") or is_account(call)):
            self.errors[target(call)] = result.removeprefix("Error: ")
        elif not call.failed:
            self.errors.pop(target(call), None)
            # What it wrote or ran is a fact too: that it did so.
            self.texts.append("\n".join(map(_as_text, call.arguments.values())))

    @property
    def reads(self) -> list[Call]:
        """The calls that told it something. The workspace's listing, which it is simply given, is not one."""
        return [
            call
            for call in self.calls
            if (
                call.name in _INFORMS
                or call.name not in (*TOOLS, "end_run")
                or entry(call.name).module == "coding"
            )
            and (not call.failed or (call.name == "shell" and call.started))
            and not (call.label and call.name == "list_files" and not call.learnt)
        ]

    def sources(self, effects: tuple[str, ...]) -> tuple[str, ...]:
        """`effects` are the addresses that are called, not read."""
        own = ("ask", *RECKONING)
        names = [source_of(call) for call in self.reads if call.name not in own and not call.failed]
        return tuple(name for name in dict.fromkeys(names) if name not in effects)

    def succeeded(self, *tools: str) -> list[Call]:
        return [call for call in self.calls if call.name in tools and not call.failed]

    @property
    def may_have_acted(self) -> bool:
        """Whether a call was made that can do anything at all."""
        anything = [name for name in {call.name for call in self.calls} if not entry(name).default]
        # What the guide marks as a read is a command of our own.
        commands = [
            str(call.arguments.get("command")) for call in self.succeeded("shell") if not call.repeatable
        ]
        ours = ("end_run", "send_file", *RECKONING)
        return bool(self.succeeded(*set(anything).difference(ours))) or not all(map(only_looks, commands))

    @property
    def may_have_written(self) -> bool:
        return self.may_have_acted or bool(self.succeeded("write_file", "edit_file"))


def is_account(call: Call) -> bool:
    """Whether it is the read of a calendar or mailbox that the job names."""
    return call.name in ACCOUNT_TOOLS and bool(call.label)


def target(call: Call) -> str:
    if is_account(call):
        return f"{'mailbox' if call.name == 'mail' else call.name} {call.arguments['name']}"
    return str(call.arguments.get("url") or call.arguments.get("path") or "")


def source_of(call: Call) -> str:
    if call.name not in _SOURCE_ARGUMENT:
        return target(call) or call.name
    what = str(call.arguments.get(_SOURCE_ARGUMENT[call.name], "."))
    if call.name == "shell" and call.id == "git":
        return call.label
    return what if call.name in ("fetch", "read_file") else f"{call.name}: {what}"


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def only_looks(command: str) -> bool:
    bare = _HARMLESS_REDIRECTION.sub("", _QUOTED.sub(_unquoted, command))
    return ">" not in bare and all(_LOOKING.fullmatch(part) for part in re.split(r"[|;&\n`]|[$<]\(", bare))


def _unquoted(found: re.Match[str]) -> str:
    holds_a_command = re.search(r"\$\(|`", found[3] or "")
    return found[3] if holds_a_command else found[found.lastindex or 0].translate(_INERT)


def found_nothing(result: str) -> bool:
    """Exit 1 without a word is how grep says that it found nothing."""
    return result.strip() == "[exit 1]"
