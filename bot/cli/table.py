"""Every subcommand. Each is carried out by `run(args)` in the module of its name, under `subcommands`."""

from pathlib import Path
from typing import Any, NamedTuple

Argument = tuple[str, dict[str, Any]]


def argument(name: str, help: str, **options: Any) -> Argument:
    return name, {"help": help, **options}


def switch(name: str, help: str) -> Argument:
    return argument(name, help, action="store_true")


class Subcommand(NamedTuple):
    summary: str
    arguments: tuple[Argument, ...] = ()


CONFIG = argument(
    "--config", "default: $NIGHTBELL_CONFIG, ./bot.toml, then your config folder", type=Path, metavar="FILE"
)
JSON = switch("--json", "print JSON")
ARCHIVE = argument("file", "the archive", type=Path, metavar="FILE")

SUBCOMMANDS = {
    "demo": Subcommand(
        "try it all on this machine, with no account",
        (
            argument(
                "--model-url",
                "a server to use, not the small model; its key is $MODEL_API_KEY",
                metavar="URL",
            ),
            argument("--model", "the model's name there (default: the first listed)", metavar="NAME"),
        ),
    ),
    "init": Subcommand(
        "write a config, log in and greet you",
        (
            CONFIG,
            argument("--user", "the bot's account, such as @nightbell:example.org", metavar="ID"),
            argument("--operator", "your own account", metavar="ID"),
            argument("--homeserver", "default: found from the bot's account", metavar="URL"),
            argument("--password-env", "the variable that holds the bot's password", metavar="NAME"),
            argument("--token-env", "the variable that holds its access token instead", metavar="NAME"),
            switch("--no-matrix", "keep reports on this machine"),
            argument("--model-url", "a server's address, a provider's name, or none", metavar="URL"),
            argument("--model", "default: the only one that the server lists", metavar="NAME"),
            argument("--api-key-env", "the variable that holds the model server's key", metavar="NAME"),
            argument("--listen", "where pages are served (default: 127.0.0.1:8765)", metavar="HOST:PORT"),
            argument("--timezone", "default: this machine's", metavar="ZONE"),
            argument("--data-dir", "default: your data folder", type=Path, metavar="FOLDER"),
        ),
    ),
    "doctor": Subcommand("check every part, and say how to mend it", (CONFIG, JSON)),
    "serve": Subcommand("run the bot", (CONFIG,)),
    "say": Subcommand(
        "give the running bot a chat command",
        (
            argument("command", "such as list or help; - reads standard input", nargs="+", metavar="COMMAND"),
            CONFIG,
            JSON,
        ),
    ),
    "when": Subcommand(
        "preview a schedule",
        (
            argument("when", "such as weekdays 08:45", nargs="+", metavar="WHEN"),
            argument("--tz", "default: the config's, else this machine's", metavar="ZONE"),
            argument("--after", "an ISO date and time (default: now)", metavar="TIME"),
            argument("--count", "how many fires (default: 3)", type=int, default=3, metavar="N"),
            CONFIG,
            JSON,
        ),
    ),
    "backup": Subcommand("copy everything stored to one file", (ARCHIVE, CONFIG, JSON)),
    "restore": Subcommand("fill an empty data folder from a backup", (ARCHIVE, CONFIG, JSON)),
    "worker": Subcommand(
        "execute runs for a bot on another machine",
        (
            argument("--pool", "the name that jobs give as worker=NAME", required=True, metavar="NAME"),
            argument("--slots", "runs at once (default: 4)", type=int, default=4, metavar="N"),
            CONFIG,
        ),
    ),
    "trust": Subcommand(
        "accept a user's changed Matrix identity",
        (argument("user", "their Matrix ID", metavar="USER"), CONFIG, JSON),
    ),
    "token": Subcommand(
        "make, list or revoke a token for the HTTP API",
        (
            argument("action", "what to do", choices=("new", "list", "revoke")),
            argument("name", "the token's name, such as ci", nargs="?", metavar="NAME"),
            argument(
                "--workspace", "it reaches this workspace; repeat for more", action="append", metavar="NAME"
            ),
            switch("--write", "its jobs may change files and run commands there"),
            switch("--all", "it may do whatever an operator may"),
            switch("--metrics", "it only reads /metrics"),
            CONFIG,
            JSON,
        ),
    ),
    "completion": Subcommand(
        "print a completion script for your shell",
        (argument("shell", "your shell", choices=("bash", "zsh", "fish")),),
    ),
}
