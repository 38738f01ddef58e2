"""What keeps a token that is limited to workspaces inside them: its jobs get no network and nothing shared."""

from dataclasses import replace
from typing import NoReturn

from commands.core.context import Context
from commands.grammar import Request, option_texts
from runner.sandbox.command import is_sandboxed
from scheduler.model.job import Definition
from scheduler.model.refusal import Refusal
from scheduler.notifications.words import code, series
from scheduler.schedules.schedule import At, Calendar, Cron, Every

# What is allowed is listed, so that a new option or tool starts out closed.
_OPTIONS = {
    *("workspace", "mode", "model", "tools", "cmd", "memory"),
    *("timeout", "idle", "steps", "retries", "budget"),
    *("notify", "catchup", "overload", "expires", "note", "check"),
    *("select", "json", "above", "below", "contains", "lacks"),
}
_READING_TOOLS = ("read_file", "list_files", "search_files")
_FILE_TOOLS = (*_READING_TOOLS, "write_file", "edit_file")
_HARMLESS_TOOLS = ("ask", "remember", "none")


def with_defaults(context: Context, definition: Definition) -> Definition:
    """A limited token's new job is in its workspace, and has the tools that stay there."""
    if (workspaces := context.caller.workspaces) is None:
        return definition
    options = definition.options
    if not options.workspace and len(workspaces) == 1 and definition.kind.traits.has_process:
        options = replace(options, workspace=min(workspaces))
    if not options.tools and definition.uses_model:
        options = replace(options, tools=_workspace_tools(context))
    return replace(definition, options=options)


def only_retimes(request: Request, definition: Definition) -> bool:
    """Such an edit gives no say in what the job does."""
    unchanged = request.body is None and set(request.options) <= {"tz", "name"}
    return unchanged and (not request.when or isinstance(definition.schedule, Every | Cron | Calendar | At))


def check_scope(context: Context, request: Request, definition: Definition) -> None:
    if (workspaces := context.caller.workspaces) is None:
        return
    options = definition.options
    if options.workspace not in workspaces:
        choices = series([f"`workspace={name}`" for name in sorted(workspaces)], "or")
        _refuse(f"A job needs {choices}, so it cannot be a reminder" if choices else "It has none")
    # The config's room is not the token's choice, and is kept.
    named = option_texts(options, definition.tz).keys() - {"to"} | request.options.keys() & {"to"}
    if beyond := sorted(named - _OPTIONS):
        _refuse(f"It cannot make or change a job with {series([f'`{name}=`' for name in beyond])}")
    tools = _workspace_tools(context)
    if definition.uses_model and not (options.tools and set(options.tools) <= {*tools, *_HARMLESS_TOOLS}):
        _refuse(f"A job that it makes or changes has at most {code('tools=' + ','.join(tools))}")
    config = context.settings.runner
    route = config.models.get(config.route_name(options.model)) if definition.uses_model else None
    if route and route.server.is_program:
        _refuse(f"It cannot use a `{route.provider}` route, whose commands can read the owner's login")
    if (definition.runs_commands or options.check) and "shell" not in tools:
        if not context.caller.may_write:
            _refuse("It was made without `--write`, so it can run no command")
        _refuse("Without bubblewrap nothing keeps a command there, so it can run none")


def require_unlimited(context: Context, what: str) -> None:
    if context.caller.workspaces is not None:
        _refuse(f"It cannot use {what}")


def _workspace_tools(context: Context) -> tuple[str, ...]:
    # What is written there, another job may run with its secrets, or the owner by hand.
    if not context.caller.may_write:
        return _READING_TOOLS
    return (*_FILE_TOOLS, "shell") if is_sandboxed(context.settings.runner) else _FILE_TOOLS


def _refuse(rule: str) -> NoReturn:
    raise Refusal(
        "forbidden",
        f"This token is limited to workspaces. {rule}. For more: `nightbell token new NAME --all`",
    )
