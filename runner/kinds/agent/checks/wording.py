"""What a model's final answer says of itself: nothing to tell, cannot, about to, or done."""

import re

from runner.kinds.agent.checks.claims import own_sentences

# An answer longer than this has something to say.
_SILENCE_CHARS = 240
_ANNOUNCEMENT_CHARS = 1200
_REFUSAL_CHARS = 5000

_MARKER = r"(?:\[ ?silent ?\]|\[?no_reply\]?|\[?heartbeat_ok\]?)"
_NEWS = (
    r"(?:changes?|updates?|news|issues?|problems?|errors?|alerts?|warnings?|failures?|differences?|matches|action"
    r"|notification|report|anomalies|new (?:\w+ )?(?:items?|entry|entries|posts?|articles?|releases?|versions?|commits?"
    r"|issues?|messages?|e?mails?|errors?|alerts?|updates?|changes?|activity|content|information|stories|results"
    r"|listings|events|episodes|comments|requests|prs))"
)
_NOTHING_TO_TELL = (
    r"(?:(?:so|and|i found|i have|i see|there (?:is|are|was|were|have been|has been)|there's) )?"
    r"(?:nothing(?: (?:new|else|important|notable|noteworthy|unusual|relevant|urgent|wrong|of note|(?:has )?changed"
    r"|needs (?:your )?attention))?"
    rf"|no (?:(?:significant|relevant|notable|further) )?{_NEWS}(?: or {_NEWS})?"
    rf"|no need to (?:notify|alert|report)(?: you)?"
    r"|(?:all|everything)(?: is| looks| seems)? (?:good|well|fine|ok|okay|clear|quiet|normal|in order|as expected)"
    r"|(?:(?:the (?:page|feed|file|price|status|site)|it) (?:is|remains) )?unchanged"
    r"|(?:the (?:page|feed|file|price|status|site)|it) has(?: not|n't) changed|(?:staying|remaining) silent)"
    r"(?: (?:to (?:report|tell(?: you)?|say|do|add|share|flag)|(?:(?:is|was|were) )?(?:found|detected|needed|required)"
    r"|today|yet|now|here|for now|right now|so far|this (?:time|week|morning|run)|at (?:this time|the moment)"
    r"|(?:in|on) the (?:feed|page|logs?|repo|repository)"
    r"|since (?:yesterday|(?:the |my )?(?:last|previous) (?:check|run|time|report|update))))*"
    r"|ok|okay|done|(?:i )?checked"
    r"|(?:es gibt |heute )?(?:nichts(?: neues)?(?: zu (?:berichten|melden))?"
    r"|keine (?:änderungen?|neuigkeiten|neuen einträge))"
    r"(?: heute| seit der letzten prüfung)?|alles (?:in ordnung|ok|gut)"
    r"|(?:il n'y a )?(?:rien (?:de (?:nouveau|neuf)|à signaler)|aucun changement|pas de changement)(?: aujourd'hui)?"
    r"|tout va bien|(?:no hay |não há )?(?:nada (?:nuevo|de novo|que (?:informar|reportar)|a (?:relatar|reportar))"
    r"|(?:sin|no hay) (?:cambios|novedades)|sem (?:alterações|novidades|mudanças))(?: hoy| hoje)?"
    r"|todo (?:bien|en orden)"
    r"|(?:(?:niente|nulla) (?:di nuovo|da segnalare)|nessuna (?:novità|modifica)|nessun cambiamento)(?: oggi)?"
    r"|tutto (?:ok|bene)|tudo (?:bem|certo)|(?:niets (?:nieuws|te melden)|geen (?:wijzigingen|nieuws))(?: vandaag)?"
)


def is_silence(text: str) -> bool:
    if len(text := text.strip()) > _SILENCE_CHARS:
        return False
    plain = text.lower().replace("\\", "").replace("’", "'")
    plain = re.sub(r"```(?:\w+\n)?|[*`\"#>~✅]|(?<![a-z])[_']|[_'](?![a-z])", "", plain).strip()
    words, markers = re.subn(rf"\A{_MARKER}(?!\w)|(?<!\w){_MARKER}[\s.!]*\Z", "", plain)
    clauses = filter(None, (" ".join(clause.split()) for clause in re.split(r"[.,;:!\n()—–…-]", words)))
    return bool(markers) and all(re.fullmatch(_NOTHING_TO_TELL, clause) for clause in clauses)


_CANNOT = (
    r"(?:can ?not|can't|could ?not|couldn't|won't be able to|failed to"
    r"|(?:was|am)(?: currently)?(?: unable| not able|n't able) to)"
)
_ACT = (
    r"(?:access|browse|read|open|fetch|retrieve|reach|visit|connect|check|run|execute|do|complete|finish|perform|help"
    r"|assist|fulfil+|provide|send|write|edit|modify|view|load|download|get|obtain|interact|make|search|look|monitor"
    r"|proceed|comply|answer|book|order|restart|call|summari[sz]e|determine|place|turn|control|create|update|delete"
    r"|(?:find|locate) (?:the|that|this|your) (?:\w+ )?(?:file|page|url|directory|folder|repository))"
)
_REFUSAL = (
    rf"\bi(?: \w+ly)? {_CANNOT}(?: \w+ly)? {_ACT}\b(?! (?:but|wait|enough)\b)"
    rf"|^(?:unable to|could not|couldn't|cannot|can't) {_ACT}\b(?!.*: \d+ \w)"
    r"|\bi (?:\w+ly )?(?:do not have|don't have|have no|lack) (?:(?:the|any|direct|necessary|required|enough) )*"
    r"(?:access|ability|capabilit|permission|tools?\b|means|way\b|real-time|live\b|internet|browsing|information)"
    r"|\bi am not (?:capable|allowed|permitted|equipped|connected)"
    r"|^as an? (?:ai|(?:large )?language model|text-based)\b.*\bi\b"
    r"|\b(?:beyond|outside(?: of)?) my (?:\w+ )?(?:capabilit|abilit)|\bmy (?:knowledge cut-?off|training data)"
    r"|\b(?:tools|functions)(?: \w+){0,3} (?:do not|don't|cannot|can't) (?:allow|support|let|access|provide)"
    r"|\bnone of the (?:\w+ )?(?:tools|functions)"
    r"|(?:^|\b(?:please|could you|can you|if you(?: can| could)?|need you to) )(?:provide|paste|share|upload)"
    r" (?:me |with )*(?:the|a|an|more|your|it|its)\b"
    r"|\b(?:ich habe|habe ich) (?:leider )?keinen (?:\w+ )?zugriff"
    r"|\b(?:ich (?:kann|konnte)|(?:kann|konnte) ich) .*\b(?:nicht|keine\w*) .*?"
    r"(?:zugreifen|abrufen|lesen|öffnen|ausführen|erledigen|helfen|durchsuchen|senden)"
    r"|\bje n'ai pas (?:accès|la (?:capacité|possibilité))|\bje (?:ne (?:peux|suis) pas|n'ai pas pu) (?!trouver)"
    r"|\bno tengo (?:acceso|la capacidad)|\bno (?:puedo|pude|he podido) (?!encontrar)"
    r"|\bnon ho accesso|\bnon (?:posso|sono in grado di|riesco a) (?!trovare)"
    r"|\bnão tenho acesso|\bnão (?:posso|consigo|consegui) (?!encontrar)"
    r"|\b(?:ik heb|heb ik) (?:helaas )?geen toegang"
    r"|\b(?:ik (?:kan|kon)|kan ik) .*\b(?:niet|geen) .*?(?:openen|lezen|uitvoeren|ophalen|helpen)"
)
_HOW_TO = (
    r"^to \w+ .*, (?:you (?:can|could|should|(?:will |would )?need|may|might)|you'll need|follow these"
    r"|please|run|use|open|visit)\b"
    r"|^you (?:can|could|will need to|need to|would need to) (?:\w+ly )?(?:check|use|run|visit|open"
    r"|find|do|view|see|get|try)\b"
    r"|^here(?:'s| is| are) (?:how (?:you can|to)|the steps)|^i (?:recommend|suggest) (?:checking|visiting|using)"
)
_COURTESY = (
    r"\W*(?:(?:sure|ok|okay|alright|certainly|of course|got it|understood|great|hello|hi|no problem|sorry|gerne?|klar"
    r"|bien sûr|d'accord|claro|certo|natuurlijk|one moment|just a moment|hold on|please (?:wait|hold on)(?: a moment)?"
    r"|thanks?(?: you)?\b.*|i am (?:\w+ )?sorry(?: for .*)?|i apologi[sz]e(?: for .*)?|lo siento"
    r"|désolée?|es tut mir leid"
    r"|i (?:can|would be happy to) help(?: you)?(?: with that)?|i understand\b.*)\W*)*"
)
# What follows a refusal when there is no report after it.
_ADVICE = (
    r"\b(?:i|me|my|you|your|please|try|may|might|seems?|appears?|error|exist|found|denied|check|visit|use|run|open"
    r"|sie|du|ich|bitte|vous|je|veuillez|puedes?|favor|puoi|você|u|ik)\b"
)
_RESTATING = (
    r"^(?:the|your|this) (?:task|request) (?:is|asks|requires)|^you(?:'re| are| have)? (?:ask|want)|^to \w+ .*, i "
    r"|^it (?:seems|appears|looks like) (?:that )?(?:you|there)"
)
_LISTED = r"[-*+•] |\d+[.)]"


def _sentences(text: str) -> list[str]:
    spelled_out = (
        re.sub(r"\bi'm\b", "i am", sentence).replace("i'll", "i will").replace("i'd", "i would")
        for sentence in own_sentences(re.sub(r"(?m)^([ \t]*)\d+[.)] ", r"\1- ", text))
    )
    return [sentence for sentence in spelled_out if not re.fullmatch(_COURTESY, sentence)]


def refuses(text: str) -> bool:
    sentences = _sentences(text[:_REFUSAL_CHARS])
    for place, sentence in enumerate(sentences):
        rest = sentences[place + 1 :]
        if refusal := re.search(_REFUSAL, sentence):
            if re.search(r"\d.*\b(?:but|though|although)\b", sentence[: refusal.start()]):
                return False
            return not _goes_on_to_report([sentence[refusal.end() :].partition(" but ")[2], *rest])
        if re.search(_HOW_TO, sentence):
            return not re.search(r"\d[%€]|[$€£]\d| v?\d+\.\d+\.\d+(?!\.\d)|\d:\d\d", sentence)
        if not re.search(f"{_INTENT}|{_RESTATING}", sentence):
            return False  # it began with a finding, so whatever follows is a caveat
    return False


def _goes_on_to_report(sentences: list[str]) -> bool:
    advising = False
    for sentence in sentences:
        if re.search(r"\bi (?:did|read|checked|found|got)\b", sentence):
            return True
        if re.search(_ADVICE, sentence):
            advising = True
        elif not advising and re.search(r"\d", re.sub(r"\S*://\S*|\b[45]\d\d\b", "", sentence)):
            return True
    return False


_WORK = (
    r"(?:fetch|read|check|look|take a look|open|search|run|execute|start|begin|use|call|get|retrieve|access|list|find"
    r"|analy[sz]e|review|examine|inspect|summari[sz]e|compare|count|calculate|write|add|update|edit|create|send|ping"
    r"|download|visit|browse|try|proceed|see|do|go|verify|extract|parse|scan|gather|help|make|append|save|commit"
    r"|query|determine|identify|filter|report|provide|investigate|follow|load|restart|delete|remove|need|perform)"
)
_INTENT = (
    r"\b(?:i (?:will|shall|am going to|am about to|need to|should|must|have to|would need to)|let me|let's|let us"
    rf"|we (?:will )?need to) (?:(?:now|first|then|next|also|just|\w+ly) )*{_WORK}\b"
    r"|^(?:i am )?(?:now )?(?:fetching|reading|checking|looking|searching|running|retrieving|working)"
    r"(?= (?:the|your|it|for|at|into|on|now|http)|\W*$| \S+\.\w)"
    r"(?!.*(?:[:,] \S|\b(?:shows?|showed|is|are|was|were|found|gave|took|failed|returned|reveal\w+|good|fine)\b|\. \S))"
    r"|\b(?:ich werde|werde ich|lass mich|lassen sie mich|ich muss zuerst|je vais|laissez-moi|voy a|déjame|vado a"
    r"|lasciami|ik ga|ik zal|laat me)\b|^(?:eu |agora |primeiro,? )?vou \w+r\b"
    r"|^ich (?:prüfe|lese|schaue|rufe) (?:jetzt|nun|zuerst)"
    r"|^(?:ora |adesso )?(?:controller|legger|verificher)ò"
)
_LATER = (
    r"\b(?:again|tomorrow|later|next (?:week|time|run|month)|if you|morgen|wieder|demain|mañana|domani"
    r"|amanhã|opnieuw)\b"
)
_PROGRESS = (
    r"i (?:have |'ve )?(?:found|read|fetched|listed|opened) the \w+\W*"
    r"|(?:the|that) (?:path|call|command|request|url) (?:was wrong|failed|did not work|didn't work)\W*"
)
_DONE = (
    r"(?:(?:the|your) )?(?:task|request) (?:is|was|has been) (?:now )?(?:complete|done|finished)\w*(?: \w+ly)?\W*"
    r"|no (?:further|other|more) (?:actions?|steps?) (?:is |are )?(?:needed|required)\W*"
)
_PREAMBLE = (
    r"(?:\W*(?:sure|ok|okay|alright|certainly|of course|now|first|next|then|so|and|finally|after that|zuerst|jetzt|nun"
    r"|d'abord|primero|ahora|eerst|claro|bien sûr|gerne?)\b)*\W*(?:(?:to|in order to|once|after|um|pour"
    r"|para) [^,]*,? )?"
    r"(?:first,? )?"
)


def announces(text: str) -> bool:
    if len(text) > _ANNOUNCEMENT_CHARS:
        return False
    sentences = _sentences(text)
    if len(sentences) > 1 and re.fullmatch(_PROGRESS, sentences[0]):
        del sentences[0]
    if not sentences or not _is_intent(sentences[0]):
        return False
    if re.search(_LATER, sentences[0].replace("try again", "")):
        return False
    if re.search(r"[\w,] *\n(?:[a-z]|Let me )", text.partition("```")[0]):  # a verse
        return False
    return all(
        _is_intent(sentence)
        or re.match(
            rf"(?:{_LISTED})\s*(?:(?:first|then|next),? )?{_WORK}\b|this will|here is (?:my|the) plan",
            sentence,
        )
        for sentence in sentences[1:]
    )


def says_only_done(text: str) -> bool:
    sentences = _sentences(text) if len(text) <= _SILENCE_CHARS else []
    return bool(sentences) and all(re.fullmatch(_DONE, sentence) for sentence in sentences)


def _is_intent(sentence: str) -> bool:
    intent = re.search(_INTENT, sentence)
    if not intent or not re.fullmatch(_PREAMBLE, sentence[: intent.start()]):
        return False
    return not re.search(
        r": (?!http)\w|\breport that\b", sentence[intent.end() :]
    )  # the result follows at once
