"""Whether a task asks to be sent a file. Code decides, since asking a model would cost every job tokens."""

import re

_THING = r"(?:file|attachment|picture|image|photo|chart|graph|plot|screenshot|csv|pdf|png|spreadsheet)s?"
_NAME = r"[`\"']?[\w./-]*\w\.(?:png|jpe?g|gif|webp|svg|pdf|[ct]sv|xlsx|docx|zip|gz|txt|md|log|json|html|ics)[`\"']?"
# The file itself must be what is sent: not a summary of it, nor its size, nor to anyone else.
_IN_ENGLISH = re.compile(
    rf"\bsend_file\b|\b(?:send|attach)\b(?:(?: me| us)?(?: (?:the|an?|that|this)(?: \w+)?)? (?:{_NAME}|{_THING})"
    rf"|[^.\n]{{0,80}}? as(?: an?)?(?: \w+)? (?:{_NAME}|{_THING}))"
    rf"(?=[.,;:!?]?\s*$|[.,;:!?]\s|\n| {_NAME}| (?:and|as|of|with|from|if|when|that|too|here|to (?:me|us|the chat))\b)",
    re.IGNORECASE,
)

# German, Dutch, the Nordic, Romance and Slavic languages, Finnish, Hungarian, Greek, Turkish and Indonesian
_SENDS = (
    r"schick\w*|senden?|sendet|(?:ver)?stuur\w*|skicka|bifoga|lähetä|küld\w*|envoie|envoye[rz]|joins|joignez|env[ií][ae]\w*"
    r"|m[aá]nd[ae](?:m[ei])?|adjunta(?:me)?|anex[ae]|invia\w*|allega(?:mi)?|trimite\w*|(?:wy|prze|przy)ślij|pošli|pošlete"
    r"|(?:при|вы|по)шли(?:те)?|отправь(?:те)?|скинь|надішл\w+|στείλε|gönder\w*|kirim\w*|anhängen|häng"
)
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
    rf"|\b(?:{_SENDS})\b[^.\n]{{0,80}}? (?:(?:{_AS}){_SMALL_WORDS} (?:{_THINGS})(?![\w-])|(?:als|como) {_NAME})"
    rf"|(?<![\w-]){_THING_ELSEWHERE}(?: olarak)?{_SMALL_WORDS} (?:zu)?(?:{_SENDS})\b"
    # Chinese, Japanese and Korean
    r"|(?:文件|檔案|图表|圖表|图片|ファイル|画像|グラフ|파일|그래프|csv|pdf|png)"
    r"(?:形式|格式)?(?:[をで]|として|[을를로] ?)?(?:[发發](?:[给給]|送)|送[っ信付]|添付|보내|첨부)"
    r"|[发發]送?[给給]?我(?:一[个個份张張])?\s?(?:csv|pdf|文件|檔案|图表|圖表|图片)",
    re.IGNORECASE,
)


def asks_for_a_file(task: str) -> bool:
    return bool(_IN_ENGLISH.search(task) or _ELSEWHERE.search(task))
