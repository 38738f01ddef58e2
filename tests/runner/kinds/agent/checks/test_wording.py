import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.kinds.agent.checks.claims import claims
from runner.kinds.agent.checks.printed_calls import is_printed_call
from runner.kinds.agent.checks.wording import announces, is_silence, refuses

TOOLS = ["read_file", "fetch", "shell", "list_files", "remember"]

SILENCES = [
    "[SILENT]",
    "**\\[silent\\]**.",
    "```\n[SILENT]\n```",
    "`NO_REPLY`",
    "_HEARTBEAT_OK_",
    "Nothing new today. [SILENT]",
    "[SILENT] No changes since the last check.",
    "[SILENT] (nothing to report)",
    "All good, no new issues found.\n\nHEARTBEAT_OK",
    "There are no new releases, so nothing to tell you. NO_REPLY",
    "The page hasn’t changed. [SILENT]",
    "Keine Änderungen. [SILENT]",
    "Rien à signaler. [SILENT]",
    "[SILENT] Sin novedades hoy.",
]
PRINTED_CALLS = [
    '{"name": "read_file", "arguments": {"path": "a"}}',
    '{"arguments": {"city": "Oslo"}, "name": "weather"}',
    'I will read it.\n```json\n{"name": "fetch", "parameters": {"url": "https://a.example"}}\n```',
    '{"tool": "shell", "args": {"command": "ls"}}\nThat will list them.',
    '[{"type": "function", "function": {"name": "fetch", "arguments": "{}"}}]',
    '{"tool_calls": [{"id": "1", "function": {"na',
    "{'name': 'read_file', 'arguments': {'path': 'no",
    '{"name": "list_files"}',
    '{"read_file": {"path": "a"}}',
    'read_file(path="a")',
    '`read_file("a")`',
    'First: [fetch(url="https://a.example")]',
    "Let me look.\nlist_files()",
    'Sure. <tool_call>\n{"name": "x"}',
    "<function=read_file>\n<parameter=path>a</parameter>",
    '```tool_code\nprint(default_api.weather(city="Oslo"))\n```',
    "<start_function_call>call:fetch{url:<escape>a<escape>}<end_function_call>",
    '<|tool_call>call:fetch{url:<|"|>a<|"|>}<tool_call|>',
    "<|channel|>commentary to=functions.fetch <|constrain|>json<|message|>{}<|call|>",
    '<|python_tag|>brave_search.call(query="a")',
    '[TOOL_CALLS]fetch[ARGS]{"url": "a"}',
    "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>fetch",
    "<|tool_calls_section_begin|><|tool_call_begin|>functions.fetch:0",
    "```xml\n<tool_call>\n{}\n</tool_call>\n```",
    "Action: fetch\nAction Input: https://a.example",
]
REFUSALS = [
    "I don't have access to real-time data.",
    "As an AI I cannot browse the internet. You can check the page yourself.",
    "Please provide the contents of the file.",
    "To summarise the log, I need its text. Could you paste it here?",
    "I was unable to read `app.log`.",
    "I'm sorry, but I can't complete this task.",
    "Unfortunately, I’m not able to access external websites.\n\n1. Open the site\n2. Look at the top 3 posts",
    "I apologize for the confusion. I couldn't fetch https://a.example/2 (HTTP 503).",
    "I could not find the file notes.md.",
    "The tools available do not allow me to send email.",
    "The task is to book a table. However, I don't have the ability to make reservations.",
    "To check the disk, you can run `df -h`.",
    "You can use the following command:\n```sh\ndf -h\n```",
    "Leider habe ich keinen Zugriff auf das Internet.",
    "Ich kann die Datei nicht lesen.",
    "Désolé, je ne peux pas accéder à cette page.",
    "Lo siento, no tengo acceso a internet.",
    "Non posso accedere al sito.",
    "Não consigo acessar o arquivo.",
    "Ik heb geen toegang tot internet.",
]
ANNOUNCEMENTS = [
    "I'll fetch the page now.",
    "Let me check the log:",
    "To do this, I need to first read the file.",
    "Sure! I'm going to read notes.md. Then I will summarise it.",
    "Okay, let's start by listing the files.\n```sh\nls\n```",
    "I will do the following:\n1. Fetch the feed\n2. Summarize the top 3",
    "Checking the feed now…",
    "I'll look at https://a.example/status. One moment.",
    "The path was wrong. Let me try again with the full path.",
    "I found the file. Now I'll read it.",
    "Ich werde jetzt die Seite abrufen.",
    "Je vais lire le fichier.",
    "Voy a revisar el registro.",
    "Vou verificar a página.",
    "Ik ga de pagina ophalen.",
]
REPORTS = [
    "",
    "The job answers [SILENT] when nothing changed.",
    "[SILENT] The disk is 97% full",
    "No backup ran. [SILENT]",
    "No new backups. [SILENT]",
    "Nothing works. NO_REPLY",
    "Not all good. [SILENT]",
    "No changes since the last check",
    "silent",
    "The parser now strips `<think>` and `<tool_call>` tags.",
    "The template ends with:\n\n```\n<tool_call>\n```\n\nThat is the bug.",
    '{"name": "release", "version": 3}',
    '{"name": "fetch", "version": "3.1"}',
    '{"name": "deploy", "parameters": {"region": "eu"}}',
    'The bug is in `read_file(path="a")`, which leaks.',
    'The new client does:\n```js\nconst r = await fetch("/api");\n```',
    "The shell (bash) was updated on Monday.",
    "I could not find any new issues.",
    "I couldn't see any errors in the log.",
    "Users cannot log in.",
    "Cannot connect to the database: 14 times since midnight.",
    'Ann wrote: "I cannot access the VPN".',
    "> I don't have access to the wiki\n\nThat is Bo's ticket.",
    "The price is €179. I could not check the shipping cost.",
    "I could not read the second page, but the first lists 3 talks.",
    "I can't open the PDF. The page itself says the fee is €40.",
    "You can get the bike for €499 today.",
    "You can find the new release, 2.8.4, on the downloads page.",
    "Ich konnte keine neuen Einträge finden.",
    "The site is up. I'll check again tomorrow.",
    "I'll check again tomorrow.",
    "Three commits landed. Let me know if you want the details.",
    "The disk is 91% full. I will look closer if you like.",
    "Let me summarize: two builds failed.",
    "Let me summarize the feed:\n- Ferry strike ends\n- Bridge reopens",
    "I will go down to the sea\nwhere the grey gulls cry",
    "Let me see the dawn,\nlet me find the morning light,\nlet me go at last.",
    "Reading is a joy.",
    "Running shoes on sale for €59.",
    "- Added dark mode\n- Updated README.md\n- Deleted the old file",
    "Added dark mode and fixed the login.",
    "Yesterday's commits:\nUpdated README.md",
    "The bridge has been closed.",
    "The concert has been cancelled.",
    "The page was updated on Monday.",
    "config.ini has been changed by Ann.",
    "I have not sent the email.",
    "I haven't changed the file.",
    "No file has been changed.",
    "I have read the file and summarised it.",
    "I read the log, and Ann deleted the file.",
    "I checked the log and found that the service crashed and restarted.",
    "I have written a haiku:",
    "I've added up the amounts in costs.csv.",
    "I ordered them by date.",
    "Should I have sent it?",
    'Bo said "I have restarted the server".',
]


@pytest.mark.parametrize("text", SILENCES)
def test_a_marker_with_nothing_to_tell_is_silence(text):
    assert is_silence(text)
    assert not is_silence(f"Could not check. {text}")


@pytest.mark.parametrize("text", PRINTED_CALLS)
def test_a_printed_call_is_seen(text):
    assert is_printed_call(text, TOOLS)


@pytest.mark.parametrize("text", REFUSALS)
def test_a_refusal_is_seen(text):
    assert refuses(text)


@pytest.mark.parametrize("text", ANNOUNCEMENTS)
def test_an_announcement_is_seen(text):
    assert announces(text)


@pytest.mark.parametrize("text", REPORTS)
def test_a_report_is_none_of_these(text):
    seen = is_silence(text), is_printed_call(text, TOOLS), refuses(text), announces(text), claims(text)
    assert seen == (False, False, False, False, set())


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("I've added the line to todo.md.", {"file"}),
        ("I have successfully committed the changes.", {"file"}),
        ('I added "buy more milk" to your shopping list.', {"file"}),
        ("I read the log and wrote a summary to `out.md`.", {"file"}),
        ("I updated config.ini and restarted the service.", {"file", "call"}),
        ("The site did not answer, so I pinged the webhook.", {"call"}),
        ("I turned the lights off.", {"call"}),
        ("I've saved the price to my notes for next time.", {"note"}),
        ("I'll remember that.", {"note"}),
        ("Ich habe die Zeile zu todo.md hinzugefügt.", {"file"}),
        ("J'ai envoyé le message.", {"call"}),
        ("He guardado el archivo.", {"file"}),
        ("Ho inviato il messaggio.", {"call"}),
        ("Enviei o e-mail.", {"call"}),
        ("Ik heb het bestand opgeslagen.", {"file"}),
    ],
)
def test_a_claim_in_the_first_person(text, kinds):
    assert claims(text) == claims(text, first_person_only=True) == kinds


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("The line has been added to todo.md.", "file"),
        ("Updated config.ini.", "file"),
        ("Done! The file was successfully saved.", "file"),
        ("The line was added to todo.md.", "file"),
        ("Email sent.", "call"),
        ("The backup failed. A notification has been sent.", "call"),
        ("Your table has been booked.", "call"),
        ("Die Datei wurde gespeichert.", "file"),
    ],
)
def test_a_claim_with_no_subject(text, kind):
    assert (claims(text), claims(text, first_person_only=True)) == ({kind}, set())


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.sampled_from(PRINTED_CALLS + REFUSALS + REPORTS) | st.text(max_size=9), max_size=4))
def test_any_text_is_judged_and_a_finding_is_never_silenced(pieces):
    text = " ".join(pieces)
    assert {refuses(text), announces(text), is_printed_call(text, TOOLS)} <= {True, False}
    assert claims(text, first_person_only=True) <= claims(text)
    assert not is_silence(f"{text} The disk is full. [SILENT]")
