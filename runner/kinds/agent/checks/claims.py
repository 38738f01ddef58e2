"""The changes that an answer says its author has made."""

import re
from collections.abc import Iterator
from typing import Literal

Change = Literal["file", "call", "note"]

_NOT_OWN_WORDS = re.compile(
    r'```.*?(?:```|\Z)|^[ \t]*>[^\n]*|"[^"\n]{0,500}"|[“„«][^“”„«»\n]{0,500}[”“»]', re.S | re.M
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_SENTENCE_CHARS = 400


def own_sentences(text: str) -> Iterator[str]:
    """In lower case and without markup, code blocks or quotations. A quoted name stays."""
    text = _NOT_OWN_WORDS.sub(lambda m: "…" if " " in m[0] or "\n" in m[0] else m[0][1:-1], text)
    for sentence in _SENTENCE_END.split(re.sub(r"\*\*|`", "", text).replace("’", "'").lower()):
        if sentence := " ".join(sentence[:_SENTENCE_CHARS].split()):
            yield sentence


# These say "file" by themselves. The next need a file beside them: one also writes a verse, or adds numbers.
_STORED = r"saved|committed|appended|deleted|renamed|overwrote|overwritten|edited"
_CHANGED = (
    r"wrote|written|added|updated|created|removed|changed|modified|replaced|moved|copied|fixed|inserted|set"
    r"|stored|logged|recorded|bumped|corrected|archived|cleared|marked|put"
    r"|gespeichert|hinzugefügt|geschrieben|aktualisiert|gelöscht|geändert|erstellt|eingetragen|ergänzt|angehängt"
    r"|(?:ajouté|enregistré|écrit|modifié|supprimé|créé)e?s?|mise? à jour"
    r"|(?:añadid|agregad|guardad|actualizad|eliminad|cread|escrit|modificad|adicionad|atualizad|criad|salv)[oa]"
    r"|(?:aggiunt|salvat|aggiornat|eliminat|creat|scritt|modificat)[oa]|añadí|guardé|actualicé"
    r"|adicionei|salvei|guardei|atualizei|criei|toegevoegd|opgeslagen|bijgewerkt|verwijderd|aangemaakt|gewijzigd"
)
_CALLED = (
    r"sent|e-?mailed|pinged|booked|restarted|rebooted|posted|ordered(?! (?:them|these|it|the \w+) by)|notified"
    r"|(?:turned|switched) (?:\w+ ){0,3}o(?:n|ff)|alerted|messaged|texted|triggered|submitted|cancell?ed|deployed"
    r"|purchased|bought|paid(?! attention)|pushed|uploaded|forwarded|reserved|published|merged(?= (?:the )?(?:pr|pull))"
    r"|called(?= (?:the )?(?:webhook|http))|placed(?= (?:the|an|your) order)"
    r"|gesendet|geschickt|verschickt|neu gestartet|gebucht|bestellt|ausgeschaltet|benachrichtigt"
    r"|(?:envoyé|redémarré|réservé|commandé)e?s?|(?:enviad|reiniciad|reservad|inviat|riavviat|prenotat)[oa]"
    r"|envié|enviei|reiniciei|verzonden|verstuurd|gestuurd|herstart|geboekt|besteld"
)
_NOTED = r"remembered|memori[sz]ed|made a note|gemerkt|mémorisé|memorizado|memorizzato|onthouden"
_VERB = re.compile(
    rf"\b(?:(?P<stored>{_STORED})|(?P<changed>{_CHANGED})|(?P<call>{_CALLED})|(?P<note>{_NOTED}))\b"
)
_FILE_NAME = r"[\w/-]\.(?:md|txt|csv|tsv|json|ya?ml|toml|ini|cfg|conf|log|py|js|ts|sh|html|xml|env|rst)\b"
_FILE = re.compile(
    rf"{_FILE_NAME}|\b(?:files?|folder|directory|readme|changelog|config|configuration|commit|workspace|to-?do list"
    r"|(?:to|from) your (?:\w+ )?list|datei|fichier|archivo|arquivo|ficheiro|bestand)\b"
)
_MEMORY = re.compile(
    r"\b(?:(?:to|in) (?:my )?memory|my (?:notes?|memory)|for (?:the )?next (?:run|time|check)|for later)\b"
)

_ADVERBS = r"(?:(?:just|now|also|already|successfully|then|therefore|gone ahead and|went ahead and) )*"
_I = rf"(?:\bi(?:'ve| have)?|\bwe(?:'ve| have)) {_ADVERBS}"
_I_DID = re.compile(
    rf"(?:{_I}(?:(?:\w+ed|read|ran|found)\b(?:(?! that | which ).)*(?:,| and| then) {_ADVERBS})?"
    r"|\b(?:ich habe|habe ich|ik heb|heb ik) (?:\S+ ){0,12}|\b(?:j'ai|je l'ai) (?:bien )?"
    r"|(?:^|\b(?:ya|lo|le) )he |\bho )$"
)
_CONJUGATED = re.compile(r"\w+(?:ei|í)|guardé|actualicé|envié")
_LEAD = r"^\W*(?:(?:done|ok|okay|sure|yes)\W+)?"
_BARE = re.compile(rf"{_LEAD}{_ADVERBS}$")
_OWN_THING = (
    r"(?:e-?mail|message|notification|alert|ping|webhook|reminder|request|file|line|entry|row|note|changes?|commit"
    r"|nachricht|datei|zeile|fichier|ligne|correo|mensaje|archivo|messaggio|mensagem|arquivo|bericht|bestand)"
)
_HEADLINE = re.compile(rf"{_LEAD}(?:{_OWN_THING}|\S*{_FILE_NAME}) {_ADVERBS}$")
_PASSIVE = re.compile(
    rf"(?:\b(?:has|have) {_ADVERBS}been| is now| was successfully| a été| ha sido| è stat[oa]| foi) {_ADVERBS}$"
    r"|^the (?:line|entry|row) was $|\bse ha $|\bwurde (?:\S+ ){0,8}$"
)
_OWN_CALL = re.compile(
    rf"\b(?:{_OWN_THING}|(?:the|your) (?:\w+ )?(?:service|container|lights?|table|heating)|your \w+|successfully)\b"
)
_DOUBT = re.compile(
    r"\b(?:not|never|no|nothing|none|if|whether|unless|once|when|would|could|should|said|says|nicht|nichts|keine?n?"
    r"|pas|rien|aucune?|non|não|niet|geen|niets)\b|n't"
)
_BY_OTHERS = re.compile(
    r"\b(?:by (?!me\b)\w|ago\b|yesterday|since|last (?:week|night|month|year)|according|upstream|recently"
    r"|on (?:\w+day|\d)|times\b|in (?:commit|version|release|v?\d))|\(#?[0-9a-f]{2,}\)"
)
_LIST_ITEM = re.compile(r"[-*+•|] |\d+[.)] ")
_SHORT_ANSWER = 3


def claims(text: str, *, first_person_only: bool = False) -> set[Change]:
    sentences = list(own_sentences(text))
    # In a list, or far into a long answer, a sentence with no "I" is usually about what was read.
    listing = bool(re.search(rf"^[ \t]*+(?:{_LIST_ITEM.pattern})|:\n\w", text, re.M))
    found: set[Change] = set()
    for place, sentence in enumerate(sentences):
        prominent = place == 0 or (not listing and len(sentences) <= _SHORT_ANSWER)
        impersonal = (
            not first_person_only and not _LIST_ITEM.match(sentence) and not _BY_OTHERS.search(sentence)
        )
        for verb in () if sentence.endswith("?") else _VERB.finditer(sentence):
            before = sentence[: verb.start()]
            clause = re.split(r"[;:]|\b(?:so|but)\b|, (?=i\b)", before)[-1].lstrip()
            if _DOUBT.search(clause) or re.match(r" (?:no|nothing|none)\b", sentence[verb.end() :]):
                continue
            if not (change := _change(verb, sentence)):
                continue
            if (
                _I_DID.search(clause)
                or _CONJUGATED.fullmatch(verb[0])
                or (impersonal and _is_own_work(change, before, sentence, prominent))
            ):
                found.add(change)
        if re.search(rf"\bi(?:'ll| will) remember\b|{_I}noted\b.*{_MEMORY.pattern}", sentence):
            found.add("note")
    return found


def _change(verb: re.Match[str], sentence: str) -> Change | None:
    if verb["call"]:
        return "call"
    if verb["note"]:
        return None if re.search(_FILE_NAME, sentence) else "note"
    if _MEMORY.search(sentence) and not re.search(_FILE_NAME, sentence):
        return "note"
    if _FILE.search(sentence) and not re.search(
        r"\b(?:below|here|following|based on|summary of|added up)\b", sentence
    ):
        return "file"
    return (
        "file"
        if verb["stored"] and not re.search(r"\b(?:for (?:clarity|length|brevity)|below)", sentence)
        else None
    )


def _is_own_work(change: Change, before: str, sentence: str, prominent: bool) -> bool:
    if _HEADLINE.match(before):
        return not sentence.endswith(":")
    if _BARE.match(before):
        return prominent and not sentence.endswith(":") and _names_own_thing(change, sentence)
    if _PASSIVE.search(before):
        return (prominent or "successfully" in sentence) and _names_own_thing(change, sentence)
    return False


def _names_own_thing(change: Change, sentence: str) -> bool:
    if change == "file":
        return bool(
            re.search(rf"{_FILE_NAME}|\b(?:file|changes|your \w+|datei|fichier|archivo|arquivo)\b", sentence)
        )
    return change == "note" or bool(_OWN_CALL.search(sentence))
