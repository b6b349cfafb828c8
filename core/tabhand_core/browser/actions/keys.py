"""Keys and chords, as models write them, on a US keyboard."""

import re
import string
import sys

from tabhand_core.failure import Failure
from tabhand_core.protocol.actions import Key, Stroke

ALT, CONTROL, META, SHIFT = 1, 2, 4, 8  # the debugger's bits
ON_MAC = sys.platform == "darwin"  # the host runs on the browser's machine

_MODIFIERS = {
    "Alt": (ALT, Key(key="Alt", code="AltLeft", number=18)),
    "Control": (CONTROL, Key(key="Control", code="ControlLeft", number=17)),
    "Meta": (META, Key(key="Meta", code="MetaLeft", number=91)),
    "Shift": (SHIFT, Key(key="Shift", code="ShiftLeft", number=16)),
}
_NAMED = {
    "Backspace": 8,
    "Tab": 9,
    "Enter": 13,
    "Escape": 27,
    "PageUp": 33,
    "PageDown": 34,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
    "Insert": 45,
    "Delete": 46,
    **{f"F{number}": 111 + number for number in range(1, 13)},
}
# Each key's character without and with Shift, its code, and its legacy number.
_PRINTING = [
    *((letter, letter.upper(), f"Key{letter.upper()}", ord(letter.upper())) for letter in string.ascii_lowercase),
    *((digit, sign, f"Digit{digit}", ord(digit)) for digit, sign in zip(string.digits, ")!@#$%^&*(", strict=True)),
    *[(" ", " ", "Space", 32), (";", ":", "Semicolon", 186), ("=", "+", "Equal", 187), (",", "<", "Comma", 188)],
    *[("-", "_", "Minus", 189), (".", ">", "Period", 190), ("/", "?", "Slash", 191), ("`", "~", "Backquote", 192)],
    *[("[", "{", "BracketLeft", 219), ("\\", "|", "Backslash", 220), ("]", "}", "BracketRight", 221)],
    ("'", '"', "Quote", 222),
]
_PLACES = {character: (code, number) for *characters, code, number in _PRINTING for character in characters}
_SHIFTED = {plain: shifted for plain, shifted, _, _ in _PRINTING if plain != shifted}
_SPELLINGS = {
    **{name.lower(): name for name in (*_NAMED, *_MODIFIERS)},
    **{code.lower(): plain for plain, _, code, _ in _PRINTING},
    **{side.lower(): f"Arrow{side}" for side in ("Left", "Up", "Right", "Down")},
    "ctrl": "Control",
    "option": "Alt",
    "cmd": "Meta",
    "command": "Meta",
    "win": "Meta",
    "super": "Meta",
    **dict.fromkeys(("mod", "controlormeta", "cmdorctrl"), "Meta" if ON_MAC else "Control"),
    "return": "Enter",
    "esc": "Escape",
    "del": "Delete",
    "ins": "Insert",
    "spacebar": " ",
    "plus": "+",
    "pgup": "PageUp",
    "pgdn": "PageDown",
}
_EDITING = {"a": "selectAll", "c": "copy", "x": "cut", "z": "undo", "y": "redo"}


def parse_chord(written: str) -> Stroke:
    """`Enter`, `ctrl+A`, `Shift+Tab`, `Control++`, or one character."""
    *held, last = [written] if len(written) == 1 else re.split(r"(?<=[^+])\+", written.strip())
    names = list(dict.fromkeys(_spelled(name) for name in held))
    key = _spelled(last)
    if not (set(names) <= set(_MODIFIERS) and (len(key) == 1 or key in _NAMED or key in _MODIFIERS)):
        raise Failure(
            "bad_value",
            f"{written[:40]!r} is not a key. Write one like Enter, ArrowDown or Control+a; use `type` for text.",
        )
    command = bool({"Control", "Meta"} & set(names))
    if (command and key.lower() == "v") or (key == "Insert" and "Shift" in names):
        raise Failure("not_allowed", "Pasting would hand the user's clipboard to the page. Use `fill` with the text.")
    if command and key in string.ascii_uppercase:
        key = key.lower()  # Control+A means the key, as printed on it
    if command and key in _EDITING:
        # Whichever of the two was written, the editing command is meant.
        names = [_SPELLINGS["mod"], *(name for name in names if name not in ("Control", "Meta"))]
    return _stroke(key, names)


def strokes_for(text: str) -> list[Stroke]:
    return [_stroke(character, []) for character in text]


def printed(stroke: Stroke) -> str:
    """The character that the stroke would show to the page as data."""
    return stroke.key.key.strip() if len(stroke.key.key) == 1 and not stroke.command else ""


def _spelled(name: str) -> str:
    if len(name) == 1:
        return {"\n": "Enter", "\r": "Enter", "\t": "Tab"}.get(name, name)
    name = name.strip()
    return name if len(name) == 1 else _SPELLINGS.get(re.sub(r"[\s_-]", "", name.lower()), name)


def _stroke(key: str, held: list[str]) -> Stroke:
    bits = sum(_MODIFIERS[name][0] for name in held)
    keys = [_MODIFIERS[name][1] for name in held]
    if key in _MODIFIERS:
        return Stroke(key=_MODIFIERS[key][1], held=keys, modifiers=bits | _MODIFIERS[key][0])
    shortcut = bool(bits & ~SHIFT)
    if key in _NAMED:
        text = "\r" if key == "Enter" and not shortcut else ""
        return Stroke(key=Key(key=key, code=key, number=_NAMED[key]), held=keys, modifiers=bits, text=text)
    command = _EDITING.get(key, "") if bits & (CONTROL | META) and not bits & ALT else ""
    if bits & SHIFT:
        key, command = _SHIFTED.get(key, key), "redo" if command == "undo" else ""
    elif key in _SHIFTED.values():
        bits |= SHIFT
    code, number = _PLACES.get(key, ("", 0))
    pressed = Key(key=key, code=code, number=number)
    return Stroke(key=pressed, held=keys, modifiers=bits, text="" if shortcut else key, command=command)
