"""Writes the protocol's pydantic models as TypeScript types."""

import importlib
import json
import pkgutil
from collections import Counter
from typing import Any

from pydantic.json_schema import JsonSchemaMode, models_json_schema

import tabhand_core.protocol
from tabhand_core.protocol.base import PROTOCOL_VERSION, Method, Notice, Role, Wire

_SCALARS = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean", "null": "null"}


def generate() -> str:
    modules = [
        importlib.import_module(f"tabhand_core.protocol.{found.name}")
        for found in pkgutil.iter_modules(tabhand_core.protocol.__path__)
        if found.name != "peer"
    ]
    values = [value for module in modules for value in vars(module).values()]
    calls = list(dict.fromkeys(value for value in values if isinstance(value, Method | Notice)))
    if twice := [name for name, count in Counter(call.name for call in calls).items() if count > 1]:
        raise SystemExit(f"The protocol declares {', '.join(twice)} twice.")
    models = {value for value in values if isinstance(value, type) and issubclass(value, Wire)} - {Wire}
    mode: JsonSchemaMode = "validation"
    names, schema = models_json_schema([(model, mode) for model in sorted(models, key=repr)])

    def side(model: type[Wire], *, from_host: bool) -> str:
        name = _type(names[model, mode], partial=False)
        return name if from_host else f"{name}Input"

    lines = ["// Generated from core/tabhand_core/protocol.", f"export const PROTOCOL_VERSION = {PROTOCOL_VERSION};"]
    lines.append(
        "// The host sends every field. In an `…Input`, which goes to the host, those with defaults are optional."
    )
    for name, definition in schema["$defs"].items():
        lines.append(f"export type {name} = {_type(definition, partial=False)};")
        lines.append(f"export type {name}Input = {_type(definition, partial=True)};")
    tables: dict[str, list[str]] = {"HostMethods": [], "HostNotices": [], "ClientMethods": [], "ClientNotices": []}
    for call in calls:
        for table, from_host in (("Client", True), ("Host", False)):
            if call.callers & (Role.HOST if from_host else ~Role.HOST):
                params = side(call.params, from_host=from_host)
                if isinstance(call, Method):
                    shape = f"{{ params: {params}; result: {side(call.result, from_host=not from_host)} }}"
                    tables[f"{table}Methods"].append(f'  "{call.name}": {shape};')
                else:
                    tables[f"{table}Notices"].append(f'  "{call.name}": {params};')
    lines.append("// Each table is named for the side that receives its messages.")
    for table, rows in tables.items():
        lines += [f"export interface {table} {{", *rows, "}"]
    return "\n".join(lines) + "\n"


def _type(schema: dict[str, Any], *, partial: bool) -> str:
    def inner(part: dict[str, Any] | bool) -> str:
        return _type(part, partial=partial) if isinstance(part, dict) else "unknown"

    if "$ref" in schema:
        return str(schema["$ref"].rpartition("/")[2]) + "Input" * partial
    if "const" in schema or "enum" in schema:
        return " | ".join(map(json.dumps, schema.get("enum") or [schema["const"]]))
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(map(inner, options))
    if "prefixItems" in schema:
        return f"[{', '.join(map(inner, schema['prefixItems']))}]"
    if schema.get("type") == "array":
        return f"({inner(schema.get('items', True))})[]"
    if fields := schema.get("properties"):
        optional = set(fields) - set(schema.get("required", ())) if partial else set()
        return "{ " + "; ".join(f"{name}{'?' * (name in optional)}: {inner(f)}" for name, f in fields.items()) + " }"
    if schema.get("type") == "object":
        return (
            f"Record<string, {'never' if 'properties' in schema else inner(schema.get('additionalProperties', True))}>"
        )
    return _SCALARS.get(schema.get("type", ""), "unknown")
