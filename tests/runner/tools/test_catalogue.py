import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.config import RunnerConfig
from runner.run import Failure
from runner.spec import RunOptions
from runner.tools.catalogue import TOOLS, check, granted, holds_private

CONFIG = RunnerConfig(
    data_dir="unused",
    search={"provider": "searxng", "base_url": "http://search.example"},
    mcp={"GitHub": {"command": ["server"]}},
)
READING = {"read_file", "list_files", "search_files", "fetch", "web_search", "reminders", "ask"}
NAMES = [*TOOLS, "github", "github.issues", "GitHub.*", "none", "nope"]
ANY_TOOLS = st.lists(st.sampled_from([*NAMES, *(f"+{name}" for name in NAMES)]), max_size=6).map(tuple)


def tools(*, operator=True, rehearsal=False, config=CONFIG, **options):
    return set(granted(RunOptions(**options), operator, rehearsal, config))


def with_skills(folder, **skills):
    for name, text in skills.items():
        (folder / name).mkdir()
        (folder / name / "SKILL.md").write_bytes(text.encode())
    return CONFIG.model_copy(update={"agent": CONFIG.agent.model_copy(update={"skills_dir": folder})})


def test_plain_names_narrow_and_a_plus_adds():
    default = READING | {"write_file", "edit_file", "shell", "remember", "subagent"}
    assert tools() == default
    assert tools(tools=("+codex_run",)) == default | {"codex_run"}
    assert tools(tools=("Read_File", "+github.issues")) == {"read_file", "github.issues"}
    assert tools(tools=("none",)) == set()
    assert "remember" not in tools(memory=False)


@settings(derandomize=True, deadline=None)
@given(ANY_TOOLS)
def test_no_list_gives_a_guest_or_a_rehearsal_more(named):
    assert tools(tools=named, operator=False) <= READING | {"remember"}
    assert tools(tools=named, rehearsal=True) <= READING | {"shell", "subagent", "send_file"}
    assert "shell" not in tools(tools=named, rehearsal=True, net=True)


@settings(derandomize=True, deadline=None)
@given(ANY_TOOLS)
def test_a_job_with_an_mcp_tool_always_counts_as_private(named):
    assert tools(tools=named) <= TOOLS.keys() or holds_private(RunOptions(tools=named))


@pytest.mark.parametrize("private", [{"workspace": "app"}, {"secrets": ("TOKEN",)}])
def test_a_private_job_searches_only_if_told_to(private):
    assert "web_search" not in tools(**private)
    assert "web_search" in tools(**private, tools=("+web_search",))


def test_a_skill_narrows_but_never_widens(tmp_path):
    review = "\ufeff---\r\nallowed-tools: read_file shell codex_run github.issues\r\n---\r\nReview."
    config = with_skills(tmp_path, review=review, plain="Be brief.")
    assert tools(config=config, skill=("Review",)) == {"read_file", "shell"}
    assert tools(config=config, skill=("review",), tools=("read_file", "+github")) == {
        "read_file",
        "github.issues",
    }
    assert tools(config=config, skill=("review",), operator=False) == {"read_file"}
    assert tools(config=config, skill=("plain",)) == tools()


@pytest.mark.parametrize(
    ("options", "operator", "message"),
    [
        ({"tools": ("read_fil",)}, True, "Did you mean `read_file`"),
        ({"tools": ("+githb.issues",)}, True, "Did you mean `github.issues`"),
        ({"tools": ("shell",)}, False, "operator"),
        ({"tools": ("+github",)}, False, "operator"),
        ({"tools": ("web_search",), "workspace": "app"}, True, r"\+web_search"),
        ({"skill": ("reviw",)}, True, "skill=review"),
        ({"skill": ("../review",)}, True, "no skill"),
        ({"skill": ("foreign",)}, True, "no tool `bash`"),
        ({"skill": ("broken",)}, True, "cannot be read"),
    ],
)
def test_what_a_job_could_never_use_is_refused(tmp_path, options, operator, message):
    config = with_skills(
        tmp_path, review="Review.", foreign="---\nallowed-tools: [Bash]\n---\n", broken="---\na: [\n---\n"
    )
    with pytest.raises(Failure, match=message):
        check(RunOptions(**options), operator, config)


def test_what_the_bot_imports_does_not_load_the_agent_library():
    program = (
        "import sys, runner.tools.catalogue, runner.journal, runner.models.endpoints; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"pydantic_ai", "runner.kinds.agent"}.intersection(loaded)


@pytest.mark.parametrize("name", ["ask", "shell", "send_file", "Send_File", "codex_run"])
def test_adding_a_built_in_tool_takes_no_other_away(name):
    assert tools(tools=(f"+{name}",)) >= tools()


@pytest.mark.parametrize("server", ["calendar", "mail"])
def test_an_mcp_server_may_have_the_name_of_an_accounts_tool(server):
    config = RunnerConfig(data_dir="unused", mcp={server: {"command": ["server"]}})
    assert f"{server}.*" in tools(tools=(f"+{server}",), config=config)
    assert holds_private(RunOptions(tools=(f"+{server}",)))
