"""The places in a home folder that are known to be programs' own."""

import re
from pathlib import Path

# Settings that a command may write for the program that it then runs, caches, and what installers fill.
_OWN = re.compile(
    r"""(?: go/pkg | snap | nltk_data | scikit_learn_data | seaborn-data | perl5 | R
      | \.(?: cache | config | local/(?:bin|lib|include|pipx) | local/share/(?:uv|pnpm|pipx|gem|virtualenvs?)
        | ssh | gnupg | aws | azure | kube | docker | pgpass | my\.cnf | s3cfg | git-credentials | env
        | npm[\w-]* | nvm | yarn | bun | deno | cargo | rustup | m2 | gradle | gem | bundle | pyenv | conda
        | venvs? | virtualenvs | tmp | \w*(?:rc|hst|hsts|_history|config|profile) )
    )(?:/|$)""",
    re.VERBOSE,
)
_KEPT_THERE = re.compile(r"\.(?:cache|config)/[^/]*(?:backup|archive|dump)", re.I)


def is_programs_own(path: Path, home: Path) -> bool:
    name = str(path.relative_to(home)) if path.is_relative_to(home) else ""
    return bool(_OWN.match(name)) and not _KEPT_THERE.match(name)


def is_dotted(path: Path, home: Path) -> bool:
    return path != home and path.is_relative_to(home) and str(path.relative_to(home)).startswith(".")
