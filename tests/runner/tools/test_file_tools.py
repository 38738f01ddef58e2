import os
import stat

import pytest

from runner import sent_files
from runner.run import Failure, NeedsApproval
from runner.tools import files
from runner.tools.files import edit_file, list_files, read_file, search_files, send_file, write_file
from runner.workspace.opening import read_bytes
from tests.runner.runs import make_config, make_run


@pytest.fixture
def run(tmp_path):
    (tmp_path / "outside").write_text("private")
    return make_run(make_config(tmp_path, secrets={"TOKEN": "token-value"}))


@pytest.fixture
def app(run):
    return run.workspace


async def test_a_file_is_written_edited_found_and_read(run, app):
    await write_file(run, "notes/today.md", "one\nTwo\n")
    await edit_file(run, "notes/today.md", "one", "1")
    assert await read_file(run, str(app / "notes/today.md")) == "1\nTwo\n"
    assert await list_files(run) == "notes/\nnotes/today.md"
    assert await search_files(run, "^two$") == "notes/today.md:2: Two"
    assert await search_files(run, "TWO", "notes/today.md") == "No matches."
    assert stat.S_IMODE((app / "notes/today.md").stat().st_mode) == 0o644


@pytest.mark.parametrize("path", ["../outside", "{root}/outside", "link", "up/outside", "a/../../outside"])
async def test_no_tool_leaves_the_workspace(run, app, tmp_path, path):
    (app / "link").symlink_to(tmp_path / "outside")
    (app / "up").symlink_to("..")
    path = path.format(root=tmp_path)
    for call in (
        read_file(run, path),
        list_files(run, path),
        search_files(run, ".", path),
        write_file(run, path, "x"),
        edit_file(run, path, "private", "x"),
    ):
        with pytest.raises(Failure, match="outside the workspace"):
            await call
    assert await search_files(run, "private") == "No matches."
    assert await list_files(run) == "link\nup"


def test_a_link_put_in_the_way_after_the_check_is_not_followed(app):
    (app / "up").symlink_to("..")
    with pytest.raises(OSError, match=r"Not a directory|symbolic links"):
        read_bytes(app / "up/outside", 100)


async def test_the_bots_files_and_the_home_are_hidden_inside_the_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    names = ["data/db", "bot.toml", "home/diary"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("private")
    run = make_run(make_config(tmp_path, {"path": tmp_path}), hidden=[tmp_path / "bot.toml"])
    for name in [*names, "BOT.toml", "data/new"]:
        for call in (read_file(run, name), write_file(run, name, "x")):
            with pytest.raises(Failure, match="outside the workspace"):
                await call
    assert await list_files(run) == "app/"
    assert await search_files(run, "private") == "No matches."


async def test_a_private_workspace_works_though_it_lies_in_the_data_folder(tmp_path):
    run = make_run(make_config(tmp_path), workspace=None)
    await write_file(run, "a", "text")
    assert await search_files(run, "text") == "a:1: text"
    with pytest.raises(Failure, match="outside the workspace"):
        await list_files(run, "..")


async def test_a_folder_that_the_config_adds_for_reading_is_not_written(tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "a").write_text("text")
    run = make_run(make_config(tmp_path, {"read": [docs]}))
    assert await read_file(run, f"{docs}/a") == "text"
    with pytest.raises(Failure, match="read-only"):
        await write_file(run, f"{docs}/a", "x")


@pytest.mark.parametrize("path", [".git/config", ".git/hooks/x", "sub/.GIT/config", "sub/.git", "hooks/x"])
async def test_gits_hooks_and_config_are_not_written(run, app, path):
    (app / ".git").mkdir()
    (app / ".git/hooks").symlink_to("../hooks")
    with pytest.raises(Failure, match="git's own"):
        await write_file(run, path, "x")


@pytest.mark.parametrize("given", [{"rehearsal": True}, {"operator": False, "workspace": None}])
async def test_rehearsals_and_guests_only_read(run, given):
    with pytest.raises(Failure, match="only read"):
        await write_file(make_run(run.config, **given), "a", "x")


async def test_strict_mode_shows_the_exact_write_first(run, app):
    (app / "a").write_text("old")
    strict = make_run(run.config, mode="strict")
    with pytest.raises(NeedsApproval, match=r"^write_file a\nnew$"):
        await write_file(strict, "a", "new")
    with pytest.raises(NeedsApproval, match=r"^edit_file a\nreplace:\nold\nwith:\nnew$"):
        await edit_file(strict, "a", "old", "new")
    assert (app / "a").read_text() == "old"
    await write_file(make_run(run.config, mode="strict", approved=True), "a", "new")
    assert (app / "a").read_text() == "new"


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("fifo", "not a regular file"),
        ("binary", "binary file of 2 bytes"),
        (".", "is a folder"),
        ("missing", "No such file"),
        ("loop", "symbolic links"),
        ("a\0b", "NUL"),
        ("\ud800", "not a valid path"),
        ("n" * 5000, "too long"),
    ],
    ids=range(8),
)
async def test_what_is_no_text_file_is_refused_with_the_reason(run, app, path, reason):
    os.mkfifo(app / "fifo")
    (app / "binary").write_bytes(b"x\0")
    (app / "loop").symlink_to("loop")
    with pytest.raises(Failure, match=reason):
        await read_file(run, path)
    assert await search_files(run, "x") == "No matches."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_text_reads_the_same_however_it_was_saved(run, app, encoding):
    (app / "a").write_text("Grüße", encoding=encoding)
    assert await read_file(run, "a") == "Grüße"


async def test_a_huge_file_is_cut_and_says_so(run, app):
    (app / "log").write_text("x" * 10_000)
    os.truncate(app / "log", 2**32)
    with (app / "log").open("a") as log:
        log.write("the latest line")
    text = await read_file(run, "log")
    assert text.startswith("[Only the first and the last 5 MB of 4,294,967,311 bytes.]\nxxx")
    assert text.endswith("the latest line")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_a_file_too_large_to_read_is_searched_to_its_end(run, app, monkeypatch, encoding):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 64)
    lines = ["ERROR" if number % 7 == 0 else "all is well" for number in range(1, 100)]
    (app / "log").write_text("\r\n".join(lines), encoding=encoding)
    assert await search_files(run, "^ERROR$") == "\n".join(f"log:{n}: ERROR" for n in range(7, 100, 7))


async def test_what_could_not_be_searched_does_not_pass_for_no_match(run, app, monkeypatch):
    (app / "log.gz").write_bytes(b"\x1f\x8b\0")
    (app / "link").symlink_to(app.parent / "outside")
    assert await search_files(run, "private") == "No matches."
    with pytest.raises(Failure, match="binary"):
        await search_files(run, "ERROR", "log.gz")
    (app / "shut").mkdir()
    monkeypatch.setattr(os, "access", lambda path, *_, **__: path.name != "shut")  # root may read anything
    assert await search_files(run, "ERROR") == "[Not searched, for lack of permission: shut]"


async def test_an_edit_keeps_line_ends_mode_and_other_bytes(run, app):
    (app / "a").write_bytes(b"\xe9\r\none\r\ntwo\r\n")
    (app / "a").chmod(0o755)
    await edit_file(run, "a", "one\ntwo", "1\n2")
    assert (app / "a").read_bytes() == b"\xe9\r\n1\r\n2\r\n"
    assert stat.S_IMODE((app / "a").stat().st_mode) == 0o755


@pytest.mark.parametrize(("old", "reason"), [("x", "2 times"), ("y", "is not in"), ("", "is not in")])
async def test_an_edit_must_match_exactly_once(run, app, old, reason):
    (app / "a").write_text("x x")
    with pytest.raises(Failure, match=reason):
        await edit_file(run, "a", old, "z")


async def test_a_search_that_backtracks_for_ever_is_ended(run, app, monkeypatch):
    monkeypatch.setattr(files, "SEARCH_SECONDS", 0.1)
    (app / "a").write_text("a" * 5000 + "!")
    assert "took too long" in await search_files(run, "^(a|aa)+$")


@pytest.mark.parametrize("pattern", ["(", "((a{999}){999}){999}", "a" * 2000], ids=range(3))
async def test_a_bad_pattern_is_refused(run, pattern):
    with pytest.raises(Failure, match="The pattern is"):
        await search_files(run, pattern)


async def test_a_search_cannot_spell_out_a_secret(run, app):
    (app / ".env").write_text("TOKEN=token-value")
    assert await search_files(run, "=token-v") == "No matches."


async def test_long_listings_and_searches_say_that_there_is_more(run, app, monkeypatch):
    monkeypatch.setattr(files, "MAX_LISTED", 2)
    monkeypatch.setattr(files, "MAX_MATCHES", 2)
    for name in ("a", "b", "c/d", "node_modules/e"):
        await write_file(run, name, "x\nx")
    assert await list_files(run) == "a\nb\nc/\nnode_modules/\n[There is more in the subfolders.]"
    assert await search_files(run, "x") == "a:1: x\na:2: x\n[There are more. Narrow the pattern or the path.]"


async def test_words_about_a_file_are_not_sent_in_its_place(run, app):
    (app / "totals.csv").write_text("a,1\n")
    for path, advice in (("totals.csv", "leave text out"), ("chart.png", "Make the file first")):
        with pytest.raises(Failure, match=advice):
            await send_file(run, path, "Here it is.")
    assert not sent_files.kept_in(sent_files.folder_of(run.spec, run.config.data_dir))
    assert "is sent" in await send_file(run, "totals.csv", "a,1")
