"""Which calls cannot have changed anything. A call in doubt is taken to have."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from yarl import URL

from runner.kinds.agent.checks.evidence import RECKONING, found_nothing, only_looks
from runner.kinds.agent.conversation import Call, Conversation
from runner.kinds.agent.learning import task_words
from runner.run import Failure, Run
from runner.sandbox.command import is_sandboxed
from runner.spec import Plan, RunOptions
from runner.web.access import Access, addresses_in
from runner.web.addresses import parse_url, same_address

READ_TOOLS = ("read_file", "list_files", "search_files", "web_search", "fetch", "shell")
# These bring nothing in from outside the fire.
INWARD_TOOLS = (*RECKONING, "end_run", "reminders")
SUBSTANTIAL_CHARS = 200
_EFFECT = re.compile(
    r"(?<![a-z])(\w*hooks?|ping|heartbeat|checkin|trigger|notify|send\w*|publish|push|toggle|turn|on|off|set|start|stop"
    r"|restart|reboot|wake|deploy|build|run|exec|cmd|cmnd|command|action|update|delete|remove|purge|reset|refresh"
    r"|(un)?lock|(un)?subscribe|confirm|vote|add|create|submit|call|ring|cron)(?![a-z])",
    re.I,
)
_ACKNOWLEDGEMENT = re.compile(
    r"\b(ok|okay|success\w*|done|queued|accepted|triggered|sent|received|started|thanks|thank you|pong|empty)\b"
    r"|\A\W*(true|[01])?\W*\Z",
    re.I,
)


def read_only(run: Run) -> Run:
    """For a call that is made from what was learnt: as in a rehearsal, and with no network for a command."""
    options = replace(run.spec.options, net=RunOptions().net)
    return replace(run, spec=replace(run.spec, rehearsal=True, options=options), approved=False)


def arguments_of(call: Call) -> str:
    """The same for two calls that mean the same."""
    given = {name: value for name, value in call.arguments.items() if value not in (None, "", ".", "./")}
    return json.dumps(given, sort_keys=True)


def url_of(call: Call) -> URL:
    """Raises `Failure`."""
    url = str(call.arguments.get("url", "")).strip()
    return parse_url(url if "://" in url else f"https://{url}")


def must_ask(call: Call, access: Access) -> bool:
    with suppress(Failure):
        return call.name == "fetch" and access.must_ask(url_of(call))
    return True


def has_failed(call: Call, conversation: Conversation) -> bool:
    return call.output is None or (call.failed and not found_nothing(conversation.result_of(call)))


@dataclass(frozen=True, slots=True)
class PlainReads:
    run: Run
    plan: Plan
    conversation: Conversation

    def has(self, call: Call) -> bool:
        if call.name == "shell":
            # What the guide marks as a read is a command of our own.
            return call.repeatable or only_looks(str(call.arguments.get("command", "")))
        if call.name == "fetch":
            return self._is_read(call, str(call.arguments.get("url", "")))
        return call.repeatable or call.name in READ_TOOLS

    def can_repeat(self, call: Call) -> bool:
        confined = call.name != "shell" or (is_sandboxed(self.run.config) and not self.run.must_ask)
        asks = call.asked or must_ask(call, Access.of(self.run.spec, self.run.config.fetch))
        return self.has(call) and confined and not asks and not has_failed(call, self.conversation)

    def _is_read(self, call: Call, url: str) -> bool:
        if any(same_address(url, each, query=False) for each in self.plan.calls):
            return False
        if call.repeatable:
            return True
        task, result = self.run.spec.task, self.conversation.result_of(call)
        addresses = addresses_in(task)
        named = [written for written, each in addresses.items() if same_address(url, each)]
        # One that the task does not spell out goes by what it says of the site.
        site = named or [written for written, each in addresses.items() if _host(url) == _host(each)]
        if not all(task_words.says_to_read(task, written) for written in site):
            return False
        if (not named and task_words.may_call(task)) or names_an_effect(url):
            return False
        if len(result) >= SUBSTANTIAL_CHARS or call.failed:
            return True
        # A short answer may be all that an effect has to say.
        conditional = not named and task_words.has_condition(task)
        return not (conditional or _ACKNOWLEDGEMENT.search(result))


def _host(url: str) -> str:
    return re.split(r"[/?#]", url.split("://", 1)[-1])[0].lower().removeprefix("www.")


def names_an_effect(url: str) -> bool:
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
    except ValueError:
        return True
    # A headline in a path has many words, any of which may be one of these.
    pieces = [each for each in re.split(r"[/&=]", f"{parts.path}/{parts.query}") if each.count("-") < 3]
    return bool(_EFFECT.search(" ".join([parts.netloc, *pieces])))
