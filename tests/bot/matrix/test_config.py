import subprocess
import sys

import pytest
from pydantic import ValidationError

from bot.config.schema import Config
from bot.matrix.config import MatrixConfig

GOOD = {
    "homeserver": "https://m.example.org/",
    "user": "@bot:x.org",
    "password": "p",
    "operators": "@me:x.org",
}


def test_a_trailing_slash_and_a_lone_operator_are_understood():
    config = MatrixConfig(**GOOD)
    assert (config.homeserver, config.operators) == ("https://m.example.org", ("@me:x.org",))


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({"homeserver": "example.org"}, "https://matrix.example.org"),
        ({"user": "bot"}, "in full"),
        ({"password": None}, "Add password or access_token"),
        ({"access_token_env": "T"}, "Keep one of: password, access_token_env"),
        ({"operators": []}, "Add yourself"),
        ({"operators": ["@bot:x.org"]}, "its own account"),
        ({"guests": ["@me:x.org"]}, "both"),
        ({"default_room": "ops"}, "#ops:example.org"),
    ],
)
def test_a_mistake_is_named_with_its_fix(change, advice):
    with pytest.raises(ValidationError, match=advice):
        MatrixConfig(**GOOD | change)


def test_the_config_and_the_login_load_without_the_encryption_library():
    check = "import sys, bot.matrix.config, bot.matrix.client.login; sys.exit('nio' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize("allowed", [False, True])
def test_the_settings_say_whether_plain_rooms_are_allowed(tmp_path, allowed):
    keys = {"homeserver": "https://m.test", "user": "@bot:m.test", "password": "x", "operators": "@me:m.test"}
    config = Config(data_dir=tmp_path, matrix=keys | {"allow_plain_rooms": allowed})
    assert config.settings().allow_plain_rooms is allowed
