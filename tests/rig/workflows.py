"""Workflows of a `User`, and a ten-step job to record and replay."""

import json
import random

import yaml

from rig.model import call
from tabhand_core.protocol.workflows import SaveWorkflow
from tabhand_host.workflows.library import Library

FIELDS = {"Name": "Ada Lovelace", "Email": "ada@example.com", "Street": "Canal 12", "Town": "Køge", "Phone": "5550100"}
TASK = f"Order a large blue crate for {', '.join(FIELDS.values())}, as a gift"
_SCRIPT = """<script>
function review() { document.querySelector('[data-send]')?.removeAttribute('hidden') }
</script>"""


def order_form(seed=0, send="Send"):
    """With a seed, its parts are shuffled and get other tags, ids and classes."""
    shuffler = random.Random(seed)
    mark = lambda: f"x{shuffler.randrange(10**6)}"  # noqa: E731
    parts = [
        f'<label for="{(id := mark())}">{name}</label> <input id="{id}" class="{mark()}" name="{name.lower()}">'
        for name in FIELDS
    ]
    parts += [
        "<label>Size <select name=size><option>Small<option>Large</select></label>",
        "<label><input type=checkbox name=gift> Gift</label>",
        "<fieldset><legend>Blue</legend><label><input type=radio name=blue value=1> Yes</label></fieldset>",
        "<fieldset><legend>Lid</legend><label><input type=radio name=lid value=1> Yes</label></fieldset>",
        '<button type=button onclick="review()">Review</button>',
        f"<button data-send hidden>{send}</button>" if send else "",
    ]
    if seed:
        shuffler.shuffle(parts)
    tag = "section" if seed else "div"
    body = "".join(f'<{tag} class="{mark() if seed else "line"}">{part}</{tag}>' for part in parts)
    style = "<style>section{display:inline-block;padding:9px;text-transform:uppercase}</style>" * bool(seed)
    return f"<title>Crates</title>{style}<h1>Order a crate</h1><form method=post action=/order>{body}</form>{_SCRIPT}"


def ordering():
    """A model's replies, with a failed attempt and a look among them."""

    def fill(asked):
        steps = [{"action": "fill", "ref": asked.ref(name), "value": value} for name, value in FIELDS.items()]
        steps += [
            {"action": "select", "ref": asked.ref("Size"), "value": "Large"},
            {"action": "set_checked", "ref": asked.ref("Gift"), "value": True},
            {"action": "click", "selector": "[name=blue]"},
            {"action": "click", "ref": asked.ref("Review")},
            {"action": "click", "selector": "#no-such-thing"},
        ]
        return call("app_interact", steps=steps)

    return [fill, call("app_snapshot"), click("Send"), "Ordered."]


def click(name):
    return lambda asked: call("app_interact", steps=[{"action": "click", "ref": asked.ref(name)}])


def record(browser, model, name, task, url, *replies, files=(), by_command=False):
    """Has the model do the task, saves that run, and gives the file's content."""
    model.script(*replies)
    client = browser.client()
    outcome = client.request("chat.ask", text=task, url=url, files=list(map(str, files)))
    client.close()
    assert outcome["status"] == "completed", outcome
    if by_command:
        browser.user.cli("workflow", "save", name, "--session", outcome["session"], "--replace")
    else:
        with browser.user.storage() as storage:
            Library(storage).save(SaveWorkflow(name=name, session=outcome["session"], replace=True))
    return yaml.safe_load(file_of(browser.user, name).read_text())


def file_of(user, name):
    return user.home.folder("workflows") / f"{name}.yaml"


def write(user, name, url, /, *steps, patience=1, **parameters):
    content = {"url": url, "patience": patience, "parameters": parameters, "steps": list(steps), "format": 1}
    file_of(user, name).write_text(json.dumps(content, ensure_ascii=False))


def step(action, role=None, name="", value=None, expect=None, **target):
    content = {"action": action, "value": value, "expect": expect}
    content["target"] = None if role is None else {"role": role, "name": name, **target}
    return {key: item for key, item in content.items() if item is not None}


def replay(client, name, /, **wish):
    return client.request("workflows.run", name=name, interactive=bool(client.answer), **wish)
