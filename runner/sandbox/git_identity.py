"""Who commits in the sandbox, which does not show the user's own git config."""

from runner.sandbox.inside import OWN_FOLDER

FILE = OWN_FOLDER / "gitconfig"
# As the system's config it ranks below all others, whereas GIT_AUTHOR_NAME would overrule a repository's.
VARIABLES = {"GIT_CONFIG_SYSTEM": str(FILE)}
# Git passes over the machine's own file where the sandbox does not show it.
CONFIG = """\
[user]
name = Nightbell
email = nightbell@localhost
[include]
path = /etc/gitconfig
"""
