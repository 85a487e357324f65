"""YAML with comments, which PyYAML cannot write. A name from the warehouse stays text."""

import json
import re


def scalar(text: str) -> str:
    plain = re.fullmatch(r"[A-Za-z_]([\w., ]*\w)?", text, re.ASCII)
    if plain and text.lower() not in ("yes", "no", "on", "off", "true", "false", "null"):
        return text
    return f"'{text.replace(chr(39), 2 * chr(39))}'" if text.isprintable() else json.dumps(text)


def remark(text: str) -> str:
    return "# " + "".join(each if each.isprintable() else " " for each in text)
