"""The one table of tools, and who gets which. Light enough for the bot to import."""

from dataclasses import dataclass
from difflib import get_close_matches

from runner.config import RunnerConfig
from runner.run import Failure
from runner.skills import load_skills
from runner.spec import RunOptions
from runner.workspace.folder import check_fit_for_a_model

NO_TOOLS = "none"
ACCOUNT_TOOLS = ("calendar", "mail")  # each comes with the option of its name


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    module: str  # under runner.tools; the function has the tool's name
    description: str  # what the model reads, in every request: each word counts
    default: bool = True
    guests: bool = True
    rehearsals: bool = True
    subagents: bool = False


_READS = {"subagents": True}
_WRITES = {"guests": False, "rehearsals": False}

TOOLS = {
    "read_file": Entry(module="files", description="Read a file.", **_READS),
    "list_files": Entry(module="files", description="List a folder.", **_READS),
    "search_files": Entry(module="files", description="Find lines in files by regex.", **_READS),
    "write_file": Entry(module="files", description="Create or overwrite a file.", **_WRITES),
    "edit_file": Entry(module="files", description="Replace a text that occurs once in a file.", **_WRITES),
    "shell": Entry(module="shell", description="Run a shell command in the workspace.", guests=False),
    "fetch": Entry(module="web", description="Read a web page, feed or JSON.", **_READS),
    "web_search": Entry(module="web", description="Search the web.", **_READS),
    "remember": Entry(
        module="remember",
        description="Keep a note for later runs. forget drops notes with that text.",
        rehearsals=False,
    ),
    "reminders": Entry(module="owner", description="List the owner's reminders."),
    "calendar": Entry(module="accounts", description="List other days of the calendar.", guests=False),
    "mail": Entry(module="accounts", description="Open a listed mail, or its attachment.", guests=False),
    "ask": Entry(module="owner", description="Ask the owner, only if you cannot go on."),
    "subagent": Entry(module="subagent", description="Hand research to a read-only helper.", guests=False),
    "send_file": Entry(
        module="files",
        description="Send the owner a file or picture. With text, send that as a new file.",
        default=False,
        guests=False,
    ),
    "codex_run": Entry(module="coding", description="Have Codex do a coding task.", default=False, **_WRITES),
    "claude_code_run": Entry(
        module="coding", description="Have Claude Code do a coding task.", default=False, **_WRITES
    ),
}
# Nothing is known of what an MCP server's tool does, so it is trusted least.
MCP_TOOL = Entry(module="mcp", description="", default=False, **_WRITES)
# After a plus. An account's tool needs none, and its name is a likely one for an MCP server.
_NEVER_A_SERVER = TOOLS.keys() - ACCOUNT_TOOLS


def entry(name: str) -> Entry:
    return TOOLS.get(name, MCP_TOOL)


def narrowed(options: RunOptions) -> bool:
    return any(not name.startswith("+") for name in options.tools)


def holds_private(options: RunOptions) -> bool:
    """Whether the job can read private things: a named workspace, secrets, a header, MCP tools or an account."""
    mcp = any(name.removeprefix("+").casefold() not in (*_NEVER_A_SERVER, NO_TOOLS) for name in options.tools)
    return bool(
        options.workspace or options.secrets or options.header or mcp or options.calendar or options.mail
    )


def may_search_when_private(options: RunOptions) -> bool:
    return "+web_search" in map(str.casefold, options.tools)


def granted(options: RunOptions, operator: bool, rehearsal: bool, config: RunnerConfig) -> tuple[str, ...]:
    """A run's tools, always in one order. An MCP server's are `SERVER.TOOL`, or `SERVER.*` for all."""
    named = set(_named(options, config))
    if not narrowed(options):
        named |= {name for name, tool in TOOLS.items() if tool.default}
    lists = [skill.tools for skill in load_skills(options.skill, config) if skill.tools is not None]
    if lists:
        allowed = {_canonical(name, config) for tools in lists for name in tools}
        named = _covered(named, allowed) | _covered(allowed, named)
    ordered = [name for name in TOOLS if name in named] + sorted(named - TOOLS.keys())
    return tuple(
        name
        for name in ordered
        if not _obstacle(name, options, operator, config)
        and not (rehearsal and _leaves_a_mark(name, options))
    )


def check(options: RunOptions, operator: bool, config: RunnerConfig) -> None:
    """Refuses a job that names a tool or skill which it could never use, or too wide a workspace."""
    check_fit_for_a_model(options.workspace, config)
    for name in _named(options, config):
        if obstacle := _obstacle(name, options, operator, config):
            raise Failure(obstacle)
    for skill in load_skills(options.skill, config):
        for name in skill.tools or ():
            if unknown := _unknown(_canonical(name, config), config):
                raise Failure(f"The skill `{skill.name}` lists a tool that is not here. {unknown}")


def bills_elsewhere(options: RunOptions, config: RunnerConfig) -> str | None:
    """A named tool that makes requests of its own, on an account of its own."""
    return next((name for name in _named(options, config) if entry(name).module == "coding"), None)


def _named(options: RunOptions, config: RunnerConfig) -> list[str]:
    names = [_canonical(name, config) for name in options.tools]
    return [name for name in names if name != NO_TOOLS]


def _canonical(typed: str, config: RunnerConfig) -> str:
    name = typed.removeprefix("+").casefold()
    whole_server = typed.startswith("+") and name not in _NEVER_A_SERVER and name in _servers(config)
    return f"{name}.*" if whole_server else name


def _servers(config: RunnerConfig) -> list[str]:
    return [server.casefold() for server in config.mcp]


def _covered(names: set[str], by: set[str]) -> set[str]:
    return {name for name in names if name in by or f"{name.partition('.')[0]}.*" in by}


def _leaves_a_mark(name: str, options: RunOptions) -> bool:
    """A rehearsal's shell gets a read-only workspace, but nothing makes the network read-only."""
    return not entry(name).rehearsals or (name == "shell" and bool(options.net))


def _obstacle(name: str, options: RunOptions, operator: bool, config: RunnerConfig) -> str | None:
    if not operator and (name in TOOLS or "." in name) and not entry(name).guests:
        return f"Only an operator's job can use `{name}`. A guest's tools only read and fetch."
    if name in ACCOUNT_TOOLS and not getattr(options, name):
        return f"The tool `{name}` has nothing to read. Add `{name}=NAME`, with a name from the config."
    if name == "remember" and not options.memory:
        return "`remember` has nowhere to write with `memory=off`. Remove one of the two."
    if name == "web_search" and config.search is None:
        return "`web_search` needs a `[search]` table in the config."
    if name == "web_search" and holds_private(options) and not may_search_when_private(options):
        return (
            "This job can read private things, and a search could leak them. To allow it: `tools=+web_search`"
        )
    return _unknown(name, config)


def _unknown(name: str, config: RunnerConfig) -> str | None:
    server, _, tool = name.partition(".")
    if name in TOOLS or (tool and server in _servers(config)):
        return None
    known = [*TOOLS, *(f"{each}.{tool or '*'}" for each in _servers(config))]
    near = get_close_matches(name[:100], known, n=1)
    hint = f"Did you mean `{near[0]}`?" if near else f"The tools are: {', '.join(TOOLS)}."
    if tool and not near:
        hint = f"The config has no `[mcp.{server}]` table."
    return f"There is no tool `{name}`. {hint}"
