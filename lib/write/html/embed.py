#!/usr/bin/env python3
"""Joins a page's markup, styles and script modules into a C header of two byte arrays.

Usage: embed.py OUTPUT MARKUP STYLES... MODULE...

The arrays are the document before and after its data. Modules become one script, in the order
given, so their top-level names must all differ.
"""

import base64
import hashlib
import re
import sys
from pathlib import Path

BYTES_PER_LINE = 24


def read(path: str) -> str:
    return Path(path).read_text(encoding="utf-8")


def join_modules(paths: list[str]) -> str:
    script = "\n".join(map(read, paths))
    script = re.sub(r'^import \{[^}]*\} from "[^"]+";\n', "", script, flags=re.MULTILINE)
    return "\n" + re.sub(r"^export ", "", script, flags=re.MULTILINE)


def policy_source(text: str) -> str:
    """What a Content-Security-Policy lists to allow exactly this inline text."""
    return "'sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() + "'"


def fill_in(markup: str, parts: dict[str, str]) -> str:
    """Replaces each {{name}} with that part."""
    pieces = re.split(r"\{\{([a-z-]+)\}\}", markup)
    return "".join(parts[piece] if at % 2 else piece for at, piece in enumerate(pieces))


def c_array(name: str, text: str) -> str:
    # Not a string literal: compilers need not accept one this long.
    data = text.encode()
    rows = (data[at : at + BYTES_PER_LINE] for at in range(0, len(data), BYTES_PER_LINE))
    body = "".join(",".join(map(str, row)) + ",\n" for row in rows)
    return f"static const unsigned char {name}[] = {{\n{body}}};\n"


def main(output: str, markup: str, *sources: str) -> None:
    styles = [read(path) for path in sources if path.endswith(".css")]
    modules = [path for path in sources if path.endswith(".mjs")]
    parts = {"style": "\n" + "\n".join(styles), "script": join_modules(modules)}
    for name, text in list(parts.items()):
        if f"</{name}" in text.lower() or "<!--" in text:
            sys.exit(f"embed.py: the page's {name} holds markup that would end its element")
        parts[f"{name}-source"] = policy_source(text)
    head, tail = (fill_in(half, parts) for half in read(markup).split("{{data}}"))
    Path(output).write_text(
        f"/* Made by embed.py from {Path(markup).name} and the files beside it. */\n"
        + c_array("document_head", head)
        + c_array("document_tail", tail),
        encoding="ascii",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
