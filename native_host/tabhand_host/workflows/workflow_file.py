"""A workflow as YAML. Every value is text as it stands, so that 007 and NO reach a page as they were written."""

import re
from typing import Any

import yaml
from pydantic import ValidationError

from tabhand_core.failure import Failure
from tabhand_core.workflows.definition import FORMAT, Workflow

MOST_BYTES = 1 << 20
DEEPEST = 12


def parse(data: bytes | str, name: str) -> Workflow:
    def damaged(why: str) -> Failure:
        return Failure("workflow_damaged", f"{name} cannot be used, and was not touched. {why}")

    if len(data) > MOST_BYTES:
        raise Failure("too_large", f"{name} is over the limit of {MOST_BYTES >> 20} MiB for a workflow.")
    try:
        root = yaml.compose(data, yaml.BaseLoader)
        if not isinstance(root, yaml.MappingNode):
            raise damaged("It holds no workflow.")
        version = next((value.value for key, value in root.value if key.value == "format"), None)
        if isinstance(version, str) and re.fullmatch(r"\d{1,9}", version) and int(version) > FORMAT:
            raise Failure("workflow_too_new", f"{name} is from a newer Tabhand and was not touched. Update Tabhand.")
        if version != str(FORMAT):
            raise damaged(f"It has no line `format: {FORMAT}`. That is written last, so the file may be cut short.")
        content = _content(root, set())
        del content["format"]
        return Workflow.model_validate(content)
    except yaml.reader.ReaderError:
        raise damaged("It is not plain text in UTF-8. Save it as that.") from None
    except yaml.MarkedYAMLError as error:
        line = f"Line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        quoting = " Indent with plain spaces, and quote a text that holds a colon or starts with a sign." * (
            type(error) is not yaml.MarkedYAMLError
        )
        raise damaged(f"{line}{error.problem}.{quoting}") from None
    except RecursionError:
        raise damaged("It is nested too deeply.") from None
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        assert root
        place = [str(part) for part in fault["loc"][-1:] if isinstance(part, str)]
        words = "is not a known key" if fault["type"] == "extra_forbidden" else fault["msg"]
        line = f"Line {_line_of(root, fault['loc'])}: " if fault["loc"] else ""
        raise damaged(f"{line}{': '.join([*place, words.removeprefix('Value error, ')])}.") from None


def _content(node: yaml.Node, met: set[int], depth: int = 0) -> Any:
    def refusal(problem: str, at: yaml.Node = node) -> yaml.MarkedYAMLError:
        return yaml.MarkedYAMLError(problem=problem, problem_mark=at.start_mark)

    if id(node) in met or depth > DEEPEST:
        raise refusal("aliases and deep nesting are not read. Write it out")
    met.add(id(node))
    if isinstance(node, yaml.ScalarNode):
        return node.value
    if isinstance(node, yaml.SequenceNode):
        return [_content(item, met, depth + 1) for item in node.value]
    content = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise refusal("put a text that starts with {{ in quotes")
        if key.value in content:
            raise refusal(f"`{key.value}` is given twice", key)
        if value.value == "" and not value.style and key.value == "value":  # a text that starts with # is a comment
            raise refusal("`value` is empty. Put it in quotes: '' for none", key)
        content[key.value] = _content(value, met, depth + 1)
    return {key: item for key, item in content.items() if item != "" or depth or key != "parameters"}


def _line_of(node: yaml.Node, path: tuple[int | str, ...]) -> int:
    for part in path:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int):
            node = node.value[part]
        elif isinstance(node, yaml.MappingNode):
            node = next((value for key, value in node.value if key.value == part), node)
    return int(node.start_mark.line) + 1


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _text(dumper: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
    unprintable = not text.replace("\n", "").isprintable()
    style = '"' if unprintable else "|" if "\n" in text.strip() else '"' if "\n" in text else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _text)


def written(workflow: Workflow) -> str:
    content = workflow.model_dump(exclude_defaults=True)
    for step in content["steps"]:
        if not step.get("expect"):
            step.pop("expect", None)
    text = yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000)
    return f"{text.removesuffix('...' + chr(10))}format: {FORMAT}\n"
