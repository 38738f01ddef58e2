"""What the owner's words say of a job. Each list errs on the side of asking the model.

They are for English, with the commonest forms in German, French, Spanish, Italian, Portuguese and Dutch.
"""

import re
from functools import lru_cache

from runner.web.access import addresses_in


def _any_of(words: str) -> re.Pattern[str]:
    """A final * stands for any ending."""
    spelled = "|".join(word.replace("*", r"\w*") for word in words.split())
    return re.compile(rf"(?<![^\W\d_])(?:{spelled})(?![^\W_])", re.I)


_READS = _any_of("""
    read reads check* look* see summar* sum compare* fetch get from review* scan* list* report* tell what*
    which lies lese* prüf* fass* lis lire résum* vérifi* lee leer resum* revis* leggi* riassum* leia lees
    vat
""")
_CALLS = _any_of("""
    call calls ping pings hit trigger* poke notify post send submit visit invoke request touch wake turn
    switch toggle start stop restart reboot deploy* refresh renew purge flush register confirm book order
    buy unlock lock signal curl ruf* aufruf* sende* schick* schalt* starte appel* envo* déclench* allum*
    llam* enví* activa activar chiam* invia* attiv* chame* envie acion* roep* stuur*
""")
_WRITES = _any_of("""
    write append add save update edit delete remove move rename copy commit push create record archive clean
    fix mark sort tidy schreib* speicher* lösch* ergänz* écri* ajout* supprim* escrib* guard* borr* añad*
    scriv* salv* aggiung* escrev* schrijf* verwijder*
""")
_CONDITIONS = _any_of("""
    if when whenever unless once otherwise else wenn falls sobald sonst si quand cuando se quando als indien
""")
_CLOCK = _any_of("""
    now soon next upcoming coming due overdue deadline* expir* late ago left remain* until till within older
    old age stale idle since yet still already anymore again twice consecutive row recent* second* minute*
    min mins hour* h o'clock time times noon midnight morning afternoon evening tonight night countdown
    urgent* meeting* appointment* schedul* agenda calendar* departure* closed closes opens opening shift*
    duty jetzt gerade bald nächst* fällig* frist* noch seit stunde* uhr* zeit* termin* abend* geöffnet
    maintenant bientôt prochain* échéance* délai* depuis heure* retard* réunion* rendez ouvert* ahora pronto
    próxim* plazo* venc* desde hora* minut* reuni* cita* abiert* adesso ora ore prossim* scadenz* riunion*
    apert* agora prazo* nu straks volgend* binnen uur uren tijd* afspra*
""")
_VARIES = _any_of("""
    random* different* another other vary varied fresh surpris* pick* choose select suggest* recommend*
    rotat* shuffle quiz* joke* poem* haiku* riddle* quote tip idea* invent* imagin* inspir* motivat* remind*
    nag nudge teach zufäll* ander* wähl* vorschl* schlag* erinner* witz* hasard aléatoire* choisi* propos*
    autre* rappel* azar aleat* elig* escog* sugi* otr* recuérd* recuerd* caso casual* scegli* sugger*
    ricord* escolh* lembr* outr* willekeurig* kies herinner*
""")
_ONE_OF_MANY = re.compile(
    r"\b(give|tell|send|show|read|ask)( me| us)? (an?|one|some|two|three) "
    r"(?!(\w+ ){0,2}(summary|digest|list|brief|overview|report|rundown|count|update)\b)|\bof the day\b",
    re.I,
)
_NEWS = _any_of("""
    new news digest* headline* happen* roundup neu neue* neuigkeit* nachricht* nouve* actualité* nuev*
    noticia* novedad* nuov* notizi* novità nov[oa]s notícia* nieuw*
""")
_SUMMARY = _any_of("""
    summar* sum gist brief* stories articles posts fass* zusammenfass* résum* resum* riassum* samenvat* vat
""")
_STANDING = _any_of("""
    open waiting waits pending outstanding unresolved unread unfinished ongoing active current* still all
    everything many count total number todo* offen* wart* alle* ouvert* attente tou[st]* abiert* pendient*
    tod[oa]s apert* tutt* pendent* wacht*
""")
_ONE_BY_RANK = re.compile(
    r"\b(top|first|lead|latest|newest|last|next|recent|neueste|oberste|derni[eè]re?|[uú]ltim[oa]|nieuwste) "
    r"(?!\d|(\w+ )?\w{3,}s\b)",
    re.I,
)
_KNOWN_LANGUAGE = _any_of("""
    the and of me my is what which from sum summar* read check list tell
    der die das und mir le les et moi el los y del il di che os uma
    het een
""")


@lru_cache(maxsize=64)
def _has(words: re.Pattern[str], text: str) -> bool:
    return bool(words.search(text))


@lru_cache(maxsize=16)
def _prose(task: str) -> str:
    for written in sorted(addresses_in(task), key=len, reverse=True):
        task = task.replace(written, "…")
    return re.sub(r"(?i)\b(send|ping|notify|call) (me|us)\b", "tell me", task)


def may_call(task: str) -> bool:
    return _has(_CALLS, _prose(task))


def may_act(task: str) -> bool:
    return may_call(task) or _has(_WRITES, _prose(task))


def has_condition(task: str) -> bool:
    return _has(_CONDITIONS, _prose(task)) or not is_understood(task)


def verb_for(task: str, written: str) -> str | None:
    """Whether the task says to "read" or to "call" an address, by the last such word before each mention."""
    verbs = set()
    for mention in re.finditer(rf"{re.escape(written)}(?![\w/-])", task):
        before = _prose(task[: mention.start()])
        places = [
            (found.start(), verb)
            for verb, words in (("read", _READS), ("call", _CALLS))
            for found in words.finditer(before)
        ]
        verbs.add(max(places)[1] if places else None)
    return "call" if "call" in verbs else "read" if verbs == {"read"} else None


def depends_on_clock(task: str) -> bool:
    return _has(_CLOCK, task.replace("from now on", "")) or bool(
        re.search(r"(?i)\b(is|are)\b.*\bopen\b|\d ?[ap]m\b|\d:\d\d\b", _prose(task))
    )


def is_meant_to_differ(task: str) -> bool:
    return _has(_VARIES, _prose(task)) or bool(_ONE_OF_MANY.search(task))


def is_understood(task: str) -> bool:
    return _has(_KNOWN_LANGUAGE, _prose(task))


def asks_for_news(task: str) -> bool:
    return _has(_NEWS, re.sub(r"\bNew [A-Z]", "", _prose(task)))


def asks_for_summary(task: str) -> bool:
    return _has(_SUMMARY, _prose(task))


def asks_what_stands(task: str) -> bool:
    return _has(_STANDING, _prose(task))


def asks_by_rank(task: str) -> bool:
    """For one item, which its place in the list picks out."""
    return bool(_ONE_BY_RANK.search(task))
