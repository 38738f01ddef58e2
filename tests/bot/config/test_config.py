import re
import tomllib
from pathlib import Path

import pytest

from bot.config import config_file
from bot.config.errors import keys
from bot.config.schema import Config, ConfigError, load_config

ROOT = Path(__file__).parents[3]
EXAMPLE = (ROOT / "bot.example.toml").read_text()
ALL_SET = re.sub(r"(?m)^#(?=[\w\[])", "", EXAMPLE)
MATRIX = """[matrix]
homeserver = "https://matrix.example.org"
user = "@bot:example.org"
operators = ["@me:example.org"]
"""


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "bot.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_config(path)

    return load


@pytest.fixture
def error(load):
    def error(content):
        with pytest.raises(ConfigError) as raised:
            load(content)
        return str(raised.value)

    return error


def test_the_example_loads_as_it_is_and_with_every_line_set(load):
    assert load(EXAMPLE).settings().operators == ("@me:example.org",)
    assert load(ALL_SET).settings().pools == {"gpu": 2}


def test_the_example_shows_the_real_defaults(load):
    plain, spelt_out = load(EXAMPLE), load(ALL_SET)
    assert (plain.limits, plain.sandbox, plain.fetch) == (
        spelt_out.limits,
        spelt_out.sandbox,
        spelt_out.fetch,
    )
    assert plain.http.link_lifetime == spelt_out.http.link_lifetime


def test_the_example_documents_every_key():
    def names(table):
        inner = [names(value) for value in table.values() if isinstance(value, dict)]
        return set(table).union(*inner)

    def plain(name):
        return re.sub("_(env|file)$", "", name)

    shown = {
        (table, plain(name))
        for table, value in tomllib.loads(ALL_SET).items()
        for name in {table} | (names(value) if isinstance(value, dict) else set())
    }
    missing = {(key[0], plain(key[-1])) for key in keys(Config)} - shown
    assert missing == {("matrix", "access_token")}  # cannot be set beside the password
    assert "access_token_env" in EXAMPLE


def test_settings_carry_the_config_to_the_scheduler(load, tmp_path):
    settings = load(
        f"""timezone = "europe/berlin"
data_dir = "data"
{MATRIX}password = "x"
[http]
public_url = "https://bell.example.org/"
link_lifetime = "2 days"
[limits]
min_interval = 5
retry_backoff = ["1m", "1h 30m"]
"""
    ).settings()
    assert settings.timezone == "Europe/Berlin"
    assert settings.runner.data_dir == tmp_path / "data"
    assert (settings.public_url, settings.link_lifetime) == ("https://bell.example.org", 172_800)
    assert (settings.min_interval, settings.retry_backoff) == (5, (60, 5400))
    assert settings.delivers and settings.first_operator == "@me:example.org"
    assert not hasattr(settings.runner, "matrix")  # runs never get the bot's password


def test_an_empty_config_keeps_reports_locally(load):
    config = load("")
    assert not config.settings().delivers
    assert config.data_dir == config_file.default_data_dir()
    assert config.timezone == config_file.machine_zone()


@pytest.mark.parametrize(
    ("listen", "host", "url"),
    [
        ("0.0.0.0:80", "0.0.0.0", "http://127.0.0.1:80"),
        ("[::]:81", "::", "http://[::1]:81"),
        ("nas.lan:82", "nas.lan", "http://nas.lan:82"),
    ],
)
def test_links_default_to_an_address_that_opens(load, listen, host, url):
    http = load(f'[http]\nlisten = "{listen}"').http
    assert (http.host, http.url) == (host, url)


def test_jobs_are_kept_from_the_config_the_socket_and_every_secret_file(load, tmp_path):
    config = load(
        f"""data_dir = "data"
{MATRIX}password_file = "password"
[models.a]
base_url = "http://model"
api_key_file = "key"
[secrets.X]
value_file = "x"
[temporal]
payload_key_file = "payload"
"""
    )
    names = ("bot.toml", "data/control.sock", "data-backups", "password", "key", "x", "payload")
    assert set(config.hidden) == {tmp_path / name for name in names}


def test_jobs_are_kept_from_the_services_environment_file(load, tmp_path):
    (tmp_path / "environment").write_text("MATRIX_PASSWORD=secret")
    assert tmp_path / "environment" in load("").hidden


def test_the_search_order_is_option_variable_here_then_the_users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(config_file, "user_config", lambda: tmp_path / "user.toml")
    with pytest.raises(ConfigError, match="nightbell init"):
        load_config()
    for name in ("user.toml", "bot.toml"):
        (tmp_path / name).touch()
        assert load_config().path == tmp_path / name
    monkeypatch.setenv("NIGHTBELL_CONFIG", "variable.toml")
    with pytest.raises(ConfigError, match=r"variable\.toml does not exist"):
        load_config()
    assert load_config(Path("user.toml")).path == tmp_path / "user.toml"


@pytest.mark.parametrize("folder", ["data", "~/data", "/srv/data", None])
def test_the_quick_reader_finds_the_same_data_folder(load, folder):
    config = load(f'data_dir = "{folder}"' if folder else "")
    assert config_file.data_dir(config.path) == config.data_dir


def test_a_file_saved_on_windows_reads_the_same(load):
    assert load(ALL_SET.replace("\n", "\r\n").encode("utf-8-sig")) == load(ALL_SET)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ('# timezon\ntimezon = "UTC"', 2, "timezon is not a known key. Did you mean timezone?"),
        ("\n[Limits]", 2, "Did you mean limits?"),
        ('[models.a]\nbase_url = "http://a"\n[models.b]\nbaseurl = "http://b"', 4, "Did you mean base_url?"),
        ('[http]\ntimezone = "UTC"', 2, "It belongs at the top"),
        ("max_jobs = 3", 1, "It belongs under [limits]."),
        ('[workspaces]\na = { path = "a", raed = [] }', 2, "Did you mean read?"),
        ('[limits]\nretry_backoff = [\n"1s",\n"soon",\n]', 2, 'such as "90s"'),
        ("[limits]\nmin_interval = true", 2, "limits.min_interval: it should be a valid number"),
        ("[limits]\nmax_jobs = 0", 2, "greater than or equal to 1"),
        ('\n[matrix]\nuser = "@a:b"', 2, "matrix.homeserver is missing"),
        ('timezone = "Europe/Berlim"', 1, 'Try "Europe/Berlin"'),
        ('[http]\nlisten = "8765"', 2, "a host and a port"),
        ('[http]\npublic_url = "bell.example.org"', 2, "https://"),
        ('[http]\npublic_url = "https://example.org/glöckchen"', 2, "letters a to z"),
        ('[fetch]\nallow_private = "nas"', 2, "must be a list"),
        ("\ntimezone = “UTC”\n", 2, "typographic quotes"),
        ('timezone\u00a0= "UTC"', 1, "special space"),
        ('data_dir = "C:\\Users"', 1, "backslash"),
        ("timezone = UTC", 1, "Text needs quotes"),
        ("[temporal]\ntls = True", 2, "lower case"),
        ("```toml\n[http]\n```", 1, "markdown fence"),
        ("[http]\n[http]", 2, "given twice"),
        ('timezone: "UTC"', 1, 'key = "value"'),
        ('\ntimezone = "UTC', 2, "Unterminated"),
    ],
)
def test_a_mistake_is_named_with_its_line(error, content, line, cause, newline):
    first = error(content.replace("\n", newline)).splitlines()[0]
    assert f"bot.toml, line {line}: " in first
    assert cause in first


def test_other_encodings_and_huge_files_are_refused(error):
    assert "Save the file as UTF-8" in error(EXAMPLE.encode("utf-16"))
    assert "line 2" in error("\n# Größe".encode("cp1252"))
    assert "256 KB" in error("#" * 300_000)
    assert "too deeply" in error("a = " + "[" * 100_000)


@pytest.mark.parametrize(
    "line",
    [
        "password = hunter2-secret",
        "password = “hunter2-secret”",
        'password = ["hunter2-secret"]',
        'pasword = "hunter2-secret"',
        'password_env = "hunter2-secret"',
        'password = "hunter2-secret"\npassword_file = "a"',
        'password = "a"\n[models.a]\nbase_url = "ftp://me:hunter2-secret@host"',
        'password = "a"\n[models.a]\nbase_url = "http://me:hunter2-secret"',
        'password = "a"\n[models.a]\nbase_url = "http://a"\napi_key = "hunter2-secret"\napi_key_env = "A"',
    ],
)
def test_an_error_never_repeats_a_secret(error, line):
    assert "hunter2" not in error(MATRIX + line)
