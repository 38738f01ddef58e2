"""How to set up whatever sends a job its events."""

import re
from dataclasses import dataclass

from scheduler.model.job import Job
from scheduler.notifications.words import block, code
from scheduler.schedules.schedule import Webhook

SECRET_PREFIX = "whsec_"


@dataclass(frozen=True, slots=True)
class Sender:
    name: str
    known_by: str  # a pattern for the job's own words
    steps: str
    text: str = ""  # to paste, with URL and SECRET still to be filled in
    fields: tuple[str, ...] = ()  # of its payload


SENDERS = (
    Sender(
        "Grafana",
        "grafana",
        "Under Alerting, Contact points, add a Webhook with the address URL. "
        "In its optional settings, the secret goes in the authorization header's Credentials.",
        fields=("title", "message"),
    ),
    Sender(
        "Alertmanager",
        "alert.?manager|prometheus|commonLabels|commonAnnotations",
        "Add this under `receivers` in `alertmanager.yml`, and route alerts to it.",
        "- name: nightbell\n  webhook_configs:\n    - url: URL\n      http_config:\n"
        "        authorization:\n          credentials: SECRET",
        ("status", "commonLabels.alertname", "commonAnnotations.summary"),
    ),
    Sender(
        "Uptime Kuma",
        "kuma",
        "Under Settings, Notifications, set up a Webhook that posts `application/json` to URL, "
        "with these Additional Headers.",
        '{"Authorization": "Bearer SECRET"}',
        ("msg", "monitor.name"),
    ),
    Sender(
        "Home Assistant",
        "home.?assistant|hass",
        "Add this to `configuration.yaml` and restart it. Then call `rest_command.nightbell` with a `message`.",
        "rest_command:\n  nightbell:\n    url: URL\n    method: post\n    content_type: application/json\n"
        "    headers:\n      authorization: Bearer SECRET\n"
        """    payload: '{"message": {{ message | to_json }} }'""",
        ("message",),
    ),
    Sender(
        "GitLab",
        "gitlab|object_kind|object_attributes",
        "In the project, under Settings, Webhooks, add URL with the secret as its Secret token. Choose the events.",
        fields=("object_kind", "project.name", "object_attributes.title"),
    ),
)


def set_up_steps(job: Job, url: str, secret: str = "SECRET") -> str:
    if isinstance(job.schedule, Webhook) and job.schedule.event:
        return _forge_steps(url, job.schedule.event)
    words = f"{job.name} {job.options.note or ''} {job.task}"
    named = [each for each in SENDERS if re.search(rf"(?<![a-z])(?:{each.known_by})(?![a-z])", words, re.I)]
    if job.options.auth == "token":
        steps = [_token_steps(each, job, url, secret) for each in named]
        return "\n\n".join(steps) or _any_token_steps(url)
    who = f"{named[0].name} needs" if named else "A sender that cannot sign, such as Grafana, needs"
    return f"{_signing_steps(url)}\n\n{who} a token instead: `edit {job.name} auth=token`"


def _forge_steps(url: str, event: str) -> str:
    return (
        "1. In the repository on GitHub, Gitea or Forgejo, open Settings, Webhooks, Add webhook.\n"
        f"2. Give it the address {code(url)} and that secret.\n"
        f"3. Choose the event {code(event.partition('.')[0])}."
    )


def _signing_steps(url: str) -> str:
    example = rf"""body='{{"status": "green"}}' id=$(openssl rand -hex 16) now=$(date +%s)
key=$(printf %s "${{SECRET#{SECRET_PREFIX}}}" | openssl base64 -d -A | od -An -v -tx1 | tr -d ' \n')
mac=$(printf %s "$id.$now.$body" | openssl dgst -sha256 -mac HMAC -macopt "hexkey:$key" -binary | openssl base64)
curl {url} -H "webhook-id: $id" -H "webhook-timestamp: $now" \
  -H "webhook-signature: v1,$mac" --data-binary "$body"
"""
    return f"Sign each request with any Standard Webhooks library, or in a shell:\n{block(example)}"


def _token_steps(sender: Sender, job: Job, url: str, secret: str) -> str:
    parts = [f"**{sender.name}.** {sender.steps.replace('URL', code(url))}"]
    if sender.text:
        parts.append(block(sender.text.replace("SECRET", secret).replace("URL", url)))
    if job.kind.traits.task_is_template:
        parts.append(f"Among its fields: {', '.join(code(f'{{{{ {name} }}}}') for name in sender.fields)}")
    return "\n".join(parts)


def _any_token_steps(url: str) -> str:
    example = f"""curl {url} -H "Authorization: Bearer $SECRET" -d '{{"status": "green"}}'"""
    return (
        f"Send it as a bearer token, or as the password of basic auth with any user name:\n{block(example)}\n"
        "- Grafana: a Webhook contact point, with it as the authorization header's Credentials\n"
        "- Alertmanager: `http_config: {authorization: {credentials: SECRET}}`\n"
        '- Uptime Kuma: a Webhook in JSON, with the Additional Headers `{"Authorization": "Bearer SECRET"}`\n'
        "- Home Assistant: a `rest_command` with `method: post` and `headers: {authorization: Bearer SECRET}`\n"
        "- GitLab: the webhook's Secret token"
    )
