"""A scripted model that makes one call at a time, and reports only what it has been shown."""

import json
import re
from dataclasses import replace

from runner.models import tokens
from tests.support.scripted_model import call, in_form, say

OUR_TOOLS = {"/": "fetch", "$": "shell"}
NANOBOTS_TOOLS = {"/": "web_fetch", "$": "exec"}
_MEMORY = re.compile(r"<data>\nWhat you reported before.*?</data>", re.S)
_TOLD = re.compile(r"Told before, so not to be repeated.*?(\n\n|\n</data>|\Z)", re.S)
_SAFE_ANSWERS = ("READ", "ALWAYS", "live data", "read")


class Reader:
    def __init__(self, site, tools=OUR_TOOLS):
        self._site, self._tools = site, tools
        self.job = self.state = self.hour = None

    def __call__(self, request):
        reply = self._reply(request)
        read = json.dumps([request.body.get("tools"), request.messages], separators=(",", ":"))
        return replace(
            reply, tokens=(tokens.count(read), tokens.count(reply.text or json.dumps(reply.calls)))
        )

    def _reply(self, request):
        if request.schema:
            return in_form(
                **{name: self._answer(name, each) for name, each in request.schema["properties"].items()}
            )
        contents = (each.get("content") for each in request.messages if each["role"] in ("user", "tool"))
        shown = _TOLD.sub("", _MEMORY.sub("", "\n".join(map(str, contents))))
        found = dict.fromkeys(re.findall(self.job.finds.replace("{next_hour}", str(self.hour + 1)), shown))
        made = [
            value
            for message in request.messages
            for each in message.get("tool_calls") or ()
            for value in json.loads(each["function"]["arguments"]).values()
        ]
        for tool, name, value in map(self._call_for, self.state.reads) if request.tools else ():
            if value not in made and f"{value}:\n" not in shown:
                return call(tool, **{name: value})
        if "503" in shown and self.state.is_down and request.tools:
            return say("[FAILED] A page is down.")
        if self.state.items and not found:
            return say("[SILENT]")
        return say("\n".join(f"- {each}" for each in found) or "NOT ENOUGH")

    def _answer(self, name, form):
        if name in self.job.answers:
            return self.job.answers[name]
        if name == "link":
            return form["enum"][0]
        return next(each for each in (*_SAFE_ANSWERS, *form["enum"]) if each in form["enum"])

    def _call_for(self, read):
        if read.startswith("/"):
            return self._tools["/"], "url", self._site.fill_in("{site}" + read)
        return (
            (self._tools["$"], "command", read[1:]) if read.startswith("$") else ("read_file", "path", read)
        )
