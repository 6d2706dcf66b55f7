"""What a notebook shows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

_NO_MATHEMATICS = 'class="tex2jax_ignore mathjax_ignore"'
_SHOWN_CHARACTERS = 120
_PAGE_HEIGHT = 640


def _text(text: str) -> str:
    """Text as a notebook will show it unchanged."""
    import html

    spelled = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    # Typesetters of mathematics do not see a delimiter that has an element to itself.
    return html.escape(spelled).translate({ord(each): f"<span>{each}</span>" for each in "$\\"})


def _cell(text: str, is_name: bool) -> str:
    if not is_name:
        return f'<td style="white-space: nowrap">{_text(text)}</td>'
    shown = text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…"
    return f'<td style="text-align: left">{_text(shown)}</td>'


def table_markup(
    columns: Sequence[str], are_names: Sequence[bool], rows: Iterable[Sequence[str]]
) -> str:
    """A plain table, which shows even where a notebook's scripts do not run."""
    head = "".join(f"<th>{_text(name)}</th>" for name in columns)
    body = "".join(f"<tr>{''.join(map(_cell, row, are_names))}</tr>" for row in rows)
    return f"<table {_NO_MATHEMATICS}><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def page_markup(page: str, title: str) -> str:
    """One of the library's pages, in a frame that keeps it and the notebook apart."""
    import html

    box = f"height: {_PAGE_HEIGHT}px; resize: vertical; overflow: hidden; padding-bottom: 12px"
    return (
        f'<div {_NO_MATHEMATICS} style="{box}"><iframe title="{title}" sandbox="allow-scripts" '
        f'style="width: 100%; height: 100%; border: 0" srcdoc="{html.escape(page)}"></iframe></div>'
    )


class Timeline:
    """What `show` gives: a notebook draws it, and `html` is the page."""

    def __init__(self, html: str) -> None:
        self.html = html

    def __repr__(self) -> str:
        return "<Timeline, for a notebook; traceanalysis.convert() writes one to a file>"

    def _repr_html_(self) -> str:
        return page_markup(self.html, "Timeline")
