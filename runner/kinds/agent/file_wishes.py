"""Whether a task asks to be sent a file. Code decides, since asking a model would cost every job tokens."""

import re

_FORMAT = r"chart|graph|diagram|screenshot|csv|pdf|png|jpe?g|svg|xlsx|zip|spreadsheet|attachment"
_THING = rf"(?:{_FORMAT}|file|picture|image|photo|plot)s?"
_NAME = r"[`\"']?[\w./-]*\w\.(?:png|jpe?g|gif|webp|svg|pdf|[ct]sv|xlsx|docx|zip|gz|txt|md|log|json|html|ics)[`\"']?"
_LINKING_WORDS = (
    "and|or|but|as|of|with|from|for|in|on|at|by|about|after|before|under"
    "|if|when|whenever|once|so|that|which|where"
)
# Up to the file's own noun. After a linking word it is only what is spoken of, as in "a summary of notes.md".
_DESCRIBED = rf"(?: (?!(?:{_LINKING_WORDS}|to|what|how|whether)\b)[\w'’-]+){{0,4}}?"
_FILE = rf"{_DESCRIBED}(?: copy of{_DESCRIBED})? (?:{_NAME}|{_THING})(?: {_NAME})?"
_AS_A_FILE = rf"[^.\n]{{0,80}}? as(?: an?)?(?: \w+)? (?:{_NAME}|{_THING})"
_TO_THE_OWNER = r" (?:here|(?:to|with|in) (?:me|us|th(?:e|is) (?:chat|room)))\b"
# The noun must end there: "the file sizes" are no file, and one "to the landlord" is not for the chat.
_ENDS = (
    rf"(?=[.,;:!?]?\s*$|[.,;:!?]\s|\n|{_TO_THE_OWNER}"
    rf"| (?:{_LINKING_WORDS}|too|please|again|back|every|each|daily|weekly|monthly|(?!listing)\w{{2,}}ing|you|it)\b)"
)
_MAKES = r"make|create|generate|draw|render|build|produce|take|write|download"
_IN_ENGLISH = re.compile(
    "|".join(
        [
            r"\bsend_file\b",
            rf"\b(?:send|attach)\b(?:{_FILE}|{_AS_A_FILE}){_ENDS}",
            # These may as well lead elsewhere.
            rf"\b(?:post|upload|share|put|drop)\b(?:{_FILE}|{_AS_A_FILE}){_TO_THE_OWNER}",
            # These may as well ask for a file's name or its text, unless it is yet to be made.
            rf"\b(?:(?:give|show|get|make|draw) (?:me|us)|return|I (?:want|need|would like)|I['’]d like)\b"
            rf"(?:(?= an? )|[^.\n]{{0,80}}? as){_DESCRIBED} (?:{_FORMAT}|(?:{_FORMAT}|text|excel) file){_ENDS}",
            rf"\b(?:(?:{_MAKES}){_FILE}{_ENDS}|(?:export|save)(?:{_AS_A_FILE}){_ENDS}|^plot )[^\n]{{0,120}}?"
            rf"\b(?:(?:send|attach)(?: me)? (?:it|them){_ENDS}|(?:post|upload|share) (?:it|them){_TO_THE_OWNER})",
        ]
    ),
    re.IGNORECASE,
)

# German, Dutch, the Nordic, Romance and Slavic languages, Finnish, Hungarian, Greek, Turkish and Indonesian
_SENDS = (
    r"schick\w*|senden?|sendet|(?:ver)?stuur\w*|skicka|bifoga|lähetä|küld\w*|envoie|envoye[rz]|joins|joignez|env[ií][ae]\w*"
    r"|m[aá]nd[ae](?:m[ei])?|adjunta(?:me)?|anex[ae]|invia\w*|allega(?:mi)?|trimite\w*|(?:wy|prze|przy)ślij|pošli|pošlete"
    r"|(?:при|вы|по)шли(?:те)?|отправь(?:те)?|скинь|надішл\w+|στείλε|gönder\w*|kirim\w*|anhängen|häng"
)
_GIVES = r"gib mir|geef me|donne-moi|dame|dammi"
_THINGS = (
    r"[\w-]*(?:datei(?:en)?|bestand|diagramm?|grafi[ek]k?)|anhang|bild|bijlage|afbeelding|fil(?:en?)?|bilaga"
    r"|tiedosto(?:na)?|fájl(?:t|ként)?|fichiers?|graphique|pièce jointe|archivos?|fiche[i]?ro|arquivos?"
    r"|gr[aá]fic[oa]?|imm?age[nm]?|immagine|allegato|fi[șş]ier(?:ul)?|plik|wykres|soubor|graf|файл(?:ом|ы)?"
    r"|график|графік|картинку|αρχείο|dosya(?:yı|sını)?|berkas|foto|photo|screenshot|csv|pdf|png|xlsx"
)
_AS = r"als|som|en|comme|sous forme de|como|come|in|em|ca|jako|как|в виде|як|у вигляді|ως|sebagai"
_THING_ELSEWHERE = rf"(?:{_THINGS}|{_NAME})(?![\w-])"
_SMALL_WORDS = r"(?:[- ](?:\w{1,4}|einen|bitte|mulle|minulle|nekem)){0,3}"  # "me the", in most of them
_ELSEWHERE = re.compile(
    rf"\b(?:{_SENDS}){_SMALL_WORDS} {_THING_ELSEWHERE}"
    # One word between may be an adjective, but before a name it is "a summary of".
    rf"|\b(?:{_SENDS}){_SMALL_WORDS} \w+ (?:{_THINGS})(?![\w-])"
    rf"|\b(?:{_SENDS}|{_GIVES})\b[^.\n]{{0,80}}? "
    rf"(?:(?:{_AS}){_SMALL_WORDS} (?:{_THINGS})(?![\w-])|(?:als|como) {_NAME})"
    rf"|(?<![\w-]){_THING_ELSEWHERE}(?: olarak)?{_SMALL_WORDS} (?:zu)?(?:{_SENDS})\b"
    # Chinese, Japanese and Korean
    r"|(?:文件|檔案|图表|圖表|图片|ファイル|画像|グラフ|파일|그래프|csv|pdf|png)"
    r"(?:形式|格式)?(?:[をで]|として|[을를로] ?)?(?:[发發](?:[给給]|送)|送[っ信付]|添付|보내|첨부)"
    r"|[发發]送?[给給]?我(?:一[个個份张張])?\s?(?:csv|pdf|文件|檔案|图表|圖表|图片)",
    re.IGNORECASE,
)


def asks_for_a_file(task: str) -> bool:
    return bool(_IN_ENGLISH.search(task) or _ELSEWHERE.search(task))
