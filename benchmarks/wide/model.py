"""The model. A task's words say what it does."""

import re

from tests.support.scripted_model import call, hang, in_form

CODE = "Found this:\n\n```python\n" + "print(1 + 1)\n" * 40 + "```\n"
# What is in no source keeps the checks searching longest.
INVENTED = (
    '- Mara Velt paid $7,777.{0:02} on 3 March 2019 at 03:{0:02}, which is 1{0}.3% more, and said "it is {0} too many".'
    " See https://example.org/invented/{0}\n"
)
_STEPS = {
    "Total": ["count the amounts", "tell the total"],
    "Warn": ["only if a refund is mentioned", "tell which"],
    "Compare": ["compare them", "tell the difference"],
    "Digest": ["tell the gist"],
}
_FIELDS = {
    "sql": "SELECT count(*), sum(amount) FROM data",
    "word": "ERROR",
    "rule": "Is a refund mentioned? If yes, tell.",
    "thinking": "It asks about a refund.",
    "data_says": "A refund is due.",
}
_CHOICES = ("ONLY", "READ", "live data", "yes")


def play(request):
    task = request.text
    if request.schema:
        return _in_form(request)
    if "Call often" in task and len(request.results) < 90:
        return call("search_files", pattern=f"{len(request.results)}%", path="1000.txt")
    if request.results:
        return "Done."
    if "Hang" in task:
        return hang()
    if "Show code" in task:
        return CODE
    if "Ask me" in task:
        return call("ask", question="Which colour?")
    for verb, tool, argument in (("Shell ", "shell", "command"), ("Fetch ", "fetch", "url")):
        if verb in task:
            return call(tool, **{argument: task.partition(verb)[2].partition(" |")[0]})
    return "Three commits, and one branch is unfinished."


def be_guided(request):
    if request.schema:
        return _in_form(request)
    if "Start with yes or no" in request.text:
        return "Yes, one is."
    return _report(request)


def _report(request):
    """Twenty lines of what it was shown, and ten that it has invented."""
    shown = [line for line in request.text.splitlines() if re.search(r"\d\d", line)]
    return "".join([*(f"- {line[:200]}\n" for line in shown[-22:-2]), *map(INVENTED.format, range(10))])


def _in_form(request):
    asked = request.messages[-1]["content"]

    def answer(name, form):
        if name == "steps":
            named = [each for kind in form["items"].get("anyOf", ()) for each in kind.get("enum", ())]
            return [each for each in named if each.startswith("read ")] + _STEPS[asked.split()[0]]
        form = form.get("anyOf", [form])[0]
        if form["type"] == "object":
            return {key: answer(key, each) for key, each in form["properties"].items()}
        if choices := form.get("enum"):
            return next(each for each in (*_CHOICES, *choices) if each in choices)
        return {"array": [], "string": _FIELDS.get(name) or _report(request)}.get(form["type"], 1)

    return in_form(**answer("", request.schema))
