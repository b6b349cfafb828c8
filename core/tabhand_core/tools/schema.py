"""JSON Schemas without the parts that cost tokens and tell a model nothing."""

from functools import cache
from typing import Any

from pydantic import BaseModel, JsonValue

from tabhand_core.protocol.tools import ToolSpec
from tabhand_core.tools.tool import Tool

_KEPT = {"type", "enum", "description", "required"}


def spec_of(tool: Tool[Any]) -> ToolSpec:
    arguments: type = tool.arguments
    parameters = _schema_of(arguments) if tool.schema is None else tool.schema
    return ToolSpec(name=tool.name, description=tool.description, parameters=parameters)


@cache
def _schema_of(arguments: type[BaseModel]) -> dict[str, JsonValue]:
    full = arguments.model_json_schema()
    full.pop("description", None)
    return _compact(full, full.get("$defs", {}))


def _compact(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Inlines references and drops `null`: an optional argument is simply left out."""
    if "$ref" in node:
        definition = definitions[node["$ref"].rpartition("/")[2]]
        node = {key: value for key, value in definition.items() if key != "description"} | node
    compact = {key: value for key, value in node.items() if key in _KEPT}
    if "anyOf" in node:
        options = [_compact(option, definitions) for option in node["anyOf"] if option.get("type") != "null"]
        compact = (options[0] if len(options) == 1 else {"anyOf": options}) | compact
    if "items" in node:
        compact["items"] = _compact(node["items"], definitions)
    if "properties" in node:
        compact["properties"] = {name: _compact(field, definitions) for name, field in node["properties"].items()}
    return compact
