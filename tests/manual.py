"""The examples in the README and docs/, and the output that is shown for them.

An example is a block of sh, c, cpp or python. A block of text that directly follows it is what it
prints at 100 columns, with a line `...` for any lines left out. Output that depends on a real
compile is marked `text varies`: its lines must be printed in any order and with any figures, and
`...` may stand for part of a line.
"""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
WIDTH = {"COLUMNS": "100"}

BODY = r"((?:(?!```).*\n)*)```\n"
FIGURE = r"(?<![\w/])[-+]?\d[\d,]*(?:\.\d+)?(?: (?:ns|us|ms|s|min)\b)?"


@dataclass
class Example:
    code: str
    shown: str
    varies: bool

    def agrees_with(self, printed: str) -> bool:
        shown = self.shown.splitlines()
        if self.varies:
            lines = [without_figures(line) for line in printed.splitlines()]
            patterns = [
                ".*".join(map(re.escape, without_figures(line).split("..."))) for line in shown
            ]
            return all(any(re.fullmatch(pattern, line) for line in lines) for pattern in patterns)
        pattern = "".join(
            r"(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in shown
        )
        return not shown or bool(re.fullmatch(pattern, printed))

    def check(self, printed: str) -> None:
        assert self.agrees_with(printed), f"{self.code}\nshows\n{self.shown}\nbut prints\n{printed}"


def without_figures(line: str) -> str:
    return " ".join(re.sub(FIGURE, "N", line).split())


def examples(page: Path, language: str) -> list[Example]:
    found = re.findall(
        rf"^```{language}\n{BODY}(?:\n*```text( varies)?\n{BODY})?", page.read_text(), re.M
    )
    return [Example(code, shown, bool(varies)) for code, varies, shown in found]
