"""Reading outlines in tests."""

import re


def body(text):
    """The outline's lines without its marks and its heading, and with every ref as `[e]`."""
    lines = [line for line in text.splitlines() if not re.fullmatch(r'</?data\d+>|(".*" )?http://\S+', line)]
    return re.sub(r"\[e\d+\]", "[e]", "\n".join(lines))


def ref(text, name):
    return re.search(re.escape(name) + r'"? \[(e\d+)\]', text)[1]


def pages(agent, **arguments):
    """Every part of a reading, following its cursors."""
    parts = [agent.call("app_snapshot", **arguments)]
    while cursor := re.search(r"\ncursor: (\w+)\Z", parts[-1]):
        assert len(parts) < 200, "the paging does not end"
        parts.append(agent.call("app_snapshot", cursor=cursor[1]))
    return parts
