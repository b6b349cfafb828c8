"""A scripted model's replies on the practice site."""

from rig.model import call


def join(asked):
    values = [("fill", "Name", "Ada Holm"), ("fill", "Email", "ada@example.com"), ("select", "Plot size", "Small")]
    steps = [{"action": action, "ref": asked.ref(name), "value": value} for action, name, value in values]
    return call("app_interact", steps=[*steps, {"action": "click", "ref": asked.ref("Join the waiting list")}])
