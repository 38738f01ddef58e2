"""Completion scripts, written from the tables that the parsers use."""

from argparse import Namespace

from bot.cli.table import SUBCOMMANDS
from commands.grammar import COMMANDS
from commands.grammar.when_forms import FORMS

_BASH = """\
_nightbell() {{
    local words="{top}"
    if [ "$COMP_CWORD" -gt 1 ]; then
        case "${{COMP_WORDS[1]}}" in
{cases}
        esac
    fi
    case "${{COMP_WORDS[COMP_CWORD-1]}}" in --config | --data-dir) words="" ;; esac
    COMPREPLY=($(compgen -W "$words" -- "${{COMP_WORDS[COMP_CWORD]}}"))
}}
complete -o default -F _nightbell nightbell"""


def _words(name: str) -> str:
    arguments = SUBCOMMANDS[name].arguments
    flags = [flag for flag, _ in arguments if flag.startswith("-")]
    choices = [choice for _, options in arguments for choice in options.get("choices", ())]
    first_words = {"say": list(COMMANDS), "when": list(FORMS)}.get(name, [])
    return " ".join([*first_words, *choices, *flags])


def _bash() -> str:
    cases = (f'            {name}) words="{_words(name)}" ;;' for name in SUBCOMMANDS)
    return _BASH.format(top=" ".join([*SUBCOMMANDS, "--help", "--version"]), cases="\n".join(cases))


def _zsh() -> str:
    return f"autoload -U +X bashcompinit && bashcompinit\n{_bash()}"


def _fish() -> str:
    return "\n".join(
        f'complete -c nightbell -f -n __fish_use_subcommand -a {name} -d "{subcommand.summary}"\n'
        f'complete -c nightbell -n "__fish_seen_subcommand_from {name}" -a "{_words(name)}"'
        for name, subcommand in SUBCOMMANDS.items()
    )


def run(args: Namespace) -> int:
    print({"bash": _bash, "zsh": _zsh, "fish": _fish}[args.shell]())
    return 0
