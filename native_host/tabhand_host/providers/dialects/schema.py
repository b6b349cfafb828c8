"""A tool's schema in a form that every provider takes. One that is refused would fail every request of a run.

The form may be looser than the schema: the tool still checks its own arguments.
"""

from typing import Any

from tabhand_host.providers.prompt import Json

_BRANCHES = ("allOf", "anyOf", "oneOf")
_NOT_AT_THE_TOP = (*_BRANCHES, "enum", "not")  # Anthropic and OpenAI refuse these there


def acceptable(schema: Json) -> Json:
    top = {name: value for name, value in schema.items() if name not in _NOT_AT_THE_TOP}
    whole: Json = _with_items(top | {"type": "object", "properties": _all_properties(schema)})
    return whole


def _all_properties(schema: Json) -> Json:
    forms: dict[str, list[Any]] = {}
    branches = [branch for kind in _BRANCHES if isinstance(schema.get(kind), list) for branch in schema[kind]]
    for branch in [schema, *branches]:
        for name, form in _field(_resolved(branch, schema), "properties").items():
            if form not in forms.setdefault(name, []):
                forms[name].append(form)
    return {name: found[0] if len(found) == 1 else {"anyOf": found} for name, found in forms.items()}


def _resolved(branch: Any, schema: Json) -> Any:
    if not (isinstance(branch, dict) and str(branch.get("$ref")).startswith("#/")):
        return branch
    target = schema
    for name in branch["$ref"].split("/")[1:]:
        target = _field(target, name)
    return target


def _field(node: Any, name: str) -> Json:
    return node[name] if isinstance(node, dict) and isinstance(node.get(name), dict) else {}


def _with_items(node: Any) -> Any:
    """OpenAI refuses an array without `items`."""
    if isinstance(node, list):
        return [_with_items(item) for item in node]
    if not isinstance(node, dict):
        return node
    copy = {name: _with_items(value) for name, value in node.items()}
    if (kind := node.get("type")) == "array" or (isinstance(kind, list) and "array" in kind):
        copy.setdefault("items", {})
    return copy
