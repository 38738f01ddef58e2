"""Whether a task needs its earlier reports. Shown them, a small model gives yesterday's facts as today's."""

import re

# Generous, since a word too many only shows what every unguided run is shown.
_PAST = re.compile(
    r"\b(new(er|ly|s)?|since|last (time|run|report|check)|previous\w*|prior|earlier|before|again|still|already|"
    r"repeat\w*|same|(un)?chang\w*|differ\w*|trend\w*|progress|updat\w*|remember\w*|streak|"
    r"drop\w*|f[ae]ll\w*|r[io]s(e[ns]?|ing)|(in|de)creas\w*|gr[eo]w\w*|shr[iau]nk\w*|mov(e[sd]?|ing)|"
    r"(go(es|ne|ing)?|went|is|back) (up|down)|than|told|seen|heard|reported|"
    r"neue?[nrs]?|seit|\w*änder\w*|nouve\w+|depuis|nuev\w+|cambi\w+|desde)\b",
    re.I,
)


def looks_back(words: str) -> bool:
    return bool(_PAST.search(words))
