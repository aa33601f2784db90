"""Listings of the files that the paper index names, and the index's links to them.

A cell is `file.py`, or `file.py`: `name`, `name`. A missing file or name fails the build.
"""

import ast
import re

from definitions import ROOT, get_defined_name, get_first_line_number, render_definitions
from markdown.extensions.toc import slugify

INDEX = ROOT / "docs/reference/paper-index.md"
CELL = re.compile(r"`([\w/]+\.py)`(?:: (`[\w.]+`(?:, `[\w.]+`)*))?")


def render_listings(directory):
    """Return Markdown with a section for each file of the index that is under ``directory``."""
    paths = {_resolve_path(file) for file, _ in CELL.findall(INDEX.read_text(encoding="utf-8"))}
    selected_paths = sorted(path for path in paths if path.startswith(f"{directory}/"))
    if not selected_paths:
        raise LookupError(f"{INDEX.name} names no file under {directory!r}")
    return "\n\n".join(map(_render_listing, selected_paths))


def link_cells(text):
    """Return ``text`` with each file and name linked to its listing in docs/source/."""
    return CELL.sub(_link_cell, text)


def _link_cell(cell):
    path = _resolve_path(cell[1])
    names = re.findall(r"[\w.]+", cell[2] or "")
    render_definitions(path, *names)  # raises if one is missing
    url = f"../source/{path.partition('/')[0]}.md#{slugify(path, '-')}"
    links = ", ".join(f"[`{name}`]({url}-{name.partition('.')[0]})" for name in names)
    return f"[`{cell[1]}`]({url})" + (links and f": {links}")


def _resolve_path(file):
    return f"tests/{file}" if (ROOT / "tests" / file).is_file() else f"tsir_ref/{file}"


def _render_listing(path):
    """Return the whole file, split before each top-level definition to give it an anchor."""
    text = (ROOT / path).read_text(encoding="utf-8")
    lines = text.splitlines()
    starts = {0: None}
    for node in ast.parse(text).body:
        if name := get_defined_name(node):
            starts[get_first_line_number(node) - 1] = name
    parts = [f"## `{path}`"]
    for (start, name), end in zip(starts.items(), [*list(starts)[1:], None], strict=True):
        if name:
            parts.append(f'<div class="anchor" id="{slugify(path, "-")}-{name}"></div>')
        code = "\n".join(lines[start:end]).rstrip()
        parts.append(f'````python linenums="{start + 1}"\n{code}\n````')
    return "\n\n".join(parts)
