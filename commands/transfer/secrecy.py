"""Keeping secrets out of an export, even where someone typed one into a job."""

import re
from collections.abc import Callable

from runner.config import RunnerConfig
from runner.masking import MASK, masker

LEFT_OUT = "(secret-left-out)"
_SECRET_WORD = "token|secret|password|passwd|passphrase|api_?key|access_key|private_key|credentials"
SECRET_NAME = re.compile(rf"(?:{_SECRET_WORD}|_key|_pass|_pwd)$", re.IGNORECASE)
_TYPED = re.compile(
    rf"(://[^\s/:@]{{0,200}}:)(?!\$)[^\s/@]{{1,200}}(?=@)"
    rf"|([?&](?:key|\w{{0,30}}?(?:{_SECRET_WORD}))=)(?![${{])[^\s&#'\"]+"
    r"|(Authorization: ?(?:Bearer|Basic|token) )(?![${])[^\s'\"]+"
    rf"|((?<![\w?&])(?-i:[A-Z_]{{0,30}}(?:{_SECRET_WORD.upper()}))=['\"]?+)(?![${{`])[^\s;&'\"]+",
    re.IGNORECASE,
)


def concealer(config: RunnerConfig) -> Callable[[str], str]:
    """Hides the config's secrets, and the passwords and tokens in web addresses, headers and variables."""
    mask = masker(config)

    def conceal(text: str) -> str:
        parts = (mask(part).replace(MASK, LEFT_OUT) for part in text.split(MASK))
        return _TYPED.sub(rf"\1\2\3\4{LEFT_OUT}", MASK.join(parts))

    return conceal
