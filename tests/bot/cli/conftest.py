import pytest

from bot.cli import main


@pytest.fixture
def nightbell(capsys, tmp_path, monkeypatch):
    """Runs the program in this process, for a user who has no config yet. Gives (exit code, output, errors)."""
    monkeypatch.chdir(tmp_path)
    for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / variable.lower()))

    def run(*arguments):
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run
