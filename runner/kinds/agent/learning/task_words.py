"""What the owner's words say of a job. No list is complete, so a word that is absent proves nothing.

They are for English, with the commonest forms in German, French, Spanish, Italian, Portuguese and Dutch.
"""

import re
from functools import lru_cache

from runner.kinds.agent.learning.origins import words_of
from runner.web.access import without_addresses


def _any_of(words: str) -> re.Pattern[str]:
    """A final * stands for any ending."""
    spelled = "|".join(word.replace("*", r"\w*") for word in words.split())
    return re.compile(rf"(?<![^\W\d_])(?:{spelled})(?![^\W_])", re.I)


READING = words_of("""
    read fetch get check look see summarise summarize sum compare review scan list report tell give show describe
    what which how who is are does do has have lies prüfe fasse lis résume vérifie lee resume revisa leggi
    riassumi leia lees vat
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
    new news headline* neu neue* neuigkeit* nachricht* nouve* actualité* nuev*
    noticia* novedad* nuov* notizi* novità nov[oa]s notícia* nieuw*
""")
_SUMMARY = _any_of("""
    summar* sum gist brief* digest* happen* roundup stories articles posts fass* zusammenfass* résum* resum*
    riassum* samenvat* vat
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
_BEFORE_SUBJECT = re.compile(r"\b(if|when|whether|unless|wenn|falls|ob|si|quand|cuando) $", re.I)
_CLAUSE_END = re.compile(r"[,:]|\b(?:and|then|or|but|und|dann|et|puis|y)\b", re.I)
_BETWEEN_ADDRESSES = words_of("also please too both with")
_KNOWN_LANGUAGE = _any_of("""
    the and of me my is what which from sum summar* read check list tell
    der die das und mir le les et moi el los y del il di che os uma
    het een
""")


@lru_cache(maxsize=64)
def _has(words: re.Pattern[str], text: str) -> bool:
    return bool(words.search(text))


@lru_cache(maxsize=16)
def prose(task: str) -> str:
    task = without_addresses(task, "…")
    return re.sub(r"(?i)\b(send|ping|notify|call) (me|us)\b", "tell me", task)


def may_call(task: str) -> bool:
    return _has(_CALLS, prose(task))


def may_act(task: str) -> bool:
    return may_call(task) or _has(_WRITES, prose(task))


def has_condition(task: str) -> bool:
    return _has(_CONDITIONS, prose(task)) or not _has(_KNOWN_LANGUAGE, prose(task))


def says_to_read(task: str, written: str) -> bool:
    """Whether each mention of an address is in a clause that is known to ask for its content."""
    mentions = re.finditer(rf"{re.escape(written)}(?![\w/-])", task)
    return all(_ends_in_reading(prose(task[: each.start()])) for each in mentions)


def _ends_in_reading(text: str) -> bool:
    """A clause without words, as in a list of addresses, goes by the one before it."""
    if _BEFORE_SUBJECT.search(text):
        return True
    for sentence in reversed(re.split(r"[.;!?]\s|\n", text)):
        clauses = _CLAUSE_END.split(sentence)
        while clauses:
            clause = clauses.pop()
            words = [
                each for each in re.findall(r"[^\W\d_]+", clause.lower()) if each not in _BETWEEN_ADDRESSES
            ]
            if words:
                reads = words[0] in READING or words[-1] in ("from", "under")
                return reads and not (_CALLS.search(clause) or _CONDITIONS.search(" ".join(clauses)))
    return False


def depends_on_clock(task: str) -> bool:
    return _has(_CLOCK, task.replace("from now on", "")) or bool(
        re.search(r"(?i)\b(is|are)\b.*\bopen\b|\d ?[ap]m\b|\d:\d\d\b", prose(task))
    )


def is_meant_to_differ(task: str) -> bool:
    return _has(_VARIES, prose(task)) or bool(_ONE_OF_MANY.search(task))


def asks_for_news(task: str) -> bool:
    return _has(_NEWS, re.sub(r"\bNew [A-Z]", "", prose(task)))


def asks_for_summary(task: str) -> bool:
    return _has(_SUMMARY, prose(task))


def asks_what_stands(task: str) -> bool:
    return _has(_STANDING, prose(task))


def asks_by_rank(task: str) -> bool:
    """For one item, which its place in the list picks out."""
    return bool(_ONE_BY_RANK.search(task))
