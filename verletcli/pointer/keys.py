"""The names of keys, as browsers spell them."""

import re

from verletcli.errors import unknown

_NAMES = [
    *("Shift", "Control", "Alt", "Meta", "CapsLock", "ContextMenu"),
    *("Enter", "Tab", "Escape", "Backspace", "Delete", "Insert", "Space"),
    *("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End", "PageUp", "PageDown"),
    *(f"F{number}" for number in range(1, 13)),
]
_KEYS = {name.lower(): name for name in _NAMES}
_KEYS |= {name.lower().removeprefix("arrow"): name for name in _NAMES}
_KEYS |= {"ctrl": "Control", "option": "Alt", "cmd": "Meta", "command": "Meta"}
_KEYS |= {"esc": "Escape", "return": "Enter", "del": "Delete"}


def known_key(name: str) -> str | None:
    """A character stands for itself."""
    return name if len(name) == 1 and name.isprintable() else _KEYS.get(name.lower())


def chord(text: str) -> list[str]:
    """The keys of a combination such as Control+k, in the order in which they go down."""
    keys = []
    for name in re.findall(r"\s*(.[^+\s]*)\s*\+?", text):
        if not (key := known_key(name)):
            raise unknown("key", name, _KEYS)
        keys.append(key.upper() if "Shift" in keys and len(key) == 1 else key)
    return keys
