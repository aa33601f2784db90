"""One HTML page that loads nothing else: the verdicts, the data, then the evidence."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from html import escape

from tsir_ref.reproduction.figures import Picture
from tsir_ref.reproduction.provenance import Provenance
from tsir_ref.reproduction.published import asset
from tsir_ref.reproduction.sets import by_reason
from tsir_ref.reproduction.tables import PAPER, Line, Table
from tsir_ref.reproduction.verdicts import METHOD, Verdict, summary
from tsir_ref.text import counted, printable
from tsir_ref.version import __version__

TITLE = "IR_M: the paper's evaluation, run again"
INTRODUCTION = (
    'The paper is Vinh and Anh, "Instance reduction for time series classification using MDL '
    f'principle". Our numbers are from tsir-ref {__version__}: 1-NN DTW in a 10% band, on the '
    "archive's split. Strategy 1 averages each merged pair, and Strategy 2 keeps one of the two. "
)


def report(
    verdicts: list[Verdict],
    provenance: Provenance,
    absent: dict[str, str],
    parts: Mapping[str, Table | Picture],
) -> str:
    """The page. ``absent`` gives the reason for each set that has no results."""
    labels = {name: part.title.split(":")[0] for name, part in parts.items()}
    targets = {"data": "Data and method"} | labels
    main = [_text("h1", TITLE), _text("p", summary(verdicts), class_="summary")]
    main += [*_coverage(provenance), _verdicts(verdicts, labels)]
    main += [_tag("nav", *(_text("a", text, href=f"#{name}") for name, text in targets.items()))]
    main += [_text("h2", targets["data"], id="data"), *_data(provenance, absent)]
    main += [_text("p", INTRODUCTION), _text("p", METHOD)]
    for name, part in parts.items():
        main.append(_figure(name, part, [v for v in verdicts if name in v.evidence]))
    return _page(_tag("main", *main))


def _page(body: str) -> str:
    head = _tag(
        "head",
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        _text("title", TITLE),
        _tag("style", asset("report.css")),
    )
    return "<!doctype html>\n" + _tag("html", head, _tag("body", body), lang="en") + "\n"


def _coverage(provenance: Provenance) -> Iterator[str]:
    count = sum(map(len, provenance.folders.values()))
    text = (
        f"This run covers {count} of the paper's 44 sets. Verdicts are for IR_M with editing on, "
        "and a pair of figures is for Strategies 1 and 2."
    )
    yield _tag("p", escape(text), _text("a", "Data and method", href="#data"))
    if names := ", ".join(provenance.other_edition):
        text = f"Not the paper's edition, so left out of the verdicts on Tables 2 and 3: {names}."
        yield _text("p", text, class_="absent")


def _data(provenance: Provenance, absent: dict[str, str]) -> Iterator[str]:
    for folder, sets in provenance.folders.items():
        source = f"gave {counted(len(sets), 'set')}: {', '.join(sets)}."
        yield _tag("p", _text("code", printable(folder)), escape(source))
    if not provenance.other_edition:
        yield _text("p", "No set is known to differ from the edition that the paper used.")
    for line in by_reason(absent):
        yield _text("p", f"No results for {line}", class_="absent")


def _verdicts(verdicts: list[Verdict], labels: dict[str, str]) -> str:
    head = _tag("tr", *(_text("th", s) for s in ("verdict", "claim", "the paper", "this run")))
    rows = (_tag("tr", *_verdict_cells(verdict, labels)) for verdict in verdicts)
    return _tag("table", _tag("thead", head), _tag("tbody", *rows), class_="verdicts")


def _verdict_cells(verdict: Verdict, labels: dict[str, str]) -> Iterator[str]:
    links = (
        _text("a", labels[name], href=f"#{name}") for name in verdict.evidence if name in labels
    )
    yield _tag("td", _badge(verdict), _text("small", _editing_off(verdict)))
    claim = _text("b", f"{verdict.claim}.")
    yield _tag("td", claim, *links, _text("small", verdict.rule))
    yield _text("td", verdict.paper, class_="theirs")
    yield _tag("td", escape(verdict.ours), _text("small", verdict.reason), class_="found")


def _badge(verdict: Verdict) -> str:
    return _text("strong", verdict.verdict, class_="badge " + verdict.verdict.replace(" ", "-"))


def _editing_off(verdict: Verdict) -> str:
    differs = verdict.editing_off not in (None, verdict.verdict)
    return f"With editing off, it {verdict.editing_off}." if differs else ""


def _figure(name: str, part: Table | Picture, verdicts: list[Verdict]) -> str:
    """A table or picture, under a caption that says what the run found there."""
    note = part.note + (" A green cell equals the paper's." if isinstance(part, Table) else "")
    hint = _text("p", "Scroll sideways for the rest.", class_="hint")
    caption = [_text("h2", part.title), *map(_finding, verdicts), _text("p", note, class_="note")]
    body = _table(part) if isinstance(part, Table) else _picture(part)
    scroll = _tag("div", body, class_="scroll", tabindex="0")
    return _tag("figure", _tag("figcaption", *caption), hint, scroll, id=name)


def _finding(verdict: Verdict) -> str:
    figures = [f"This run. {verdict.ours}", f"The paper. {verdict.paper}"] if verdict.ours else []
    found = escape(f"{verdict.reason} {_editing_off(verdict)}")
    claim = _text("b", f"{verdict.claim}.")
    return _tag("p", _badge(verdict), claim, found, *(_text("small", s) for s in figures))


def _table(table: Table) -> str:
    if not table.lines:
        return _text("p", "None of this table's sets has results.", class_="absent")
    columns = table.columns
    quantities = (_text("th", name, colspan=str(len(columns[name]))) for name in columns)
    sources = (_text("th", s, class_=_kind(s)) for sources in columns.values() for s in sources)
    corner = _text("th", table.subject, rowspan="2", class_="subject")
    head = _tag("thead", _tag("tr", corner, *quantities), _tag("tr", *sources))
    lines = (_tag("tr", *_cells(subject, line)) for subject, line in table.lines.items())
    return _tag("table", head, _tag("tbody", *lines))


def _cells(subject: str, line: Line) -> Iterator[str]:
    yield _text("td", subject, class_="subject")
    for values in line.values():
        for source, value in values.items():
            yield _text("td", value, class_=_kind(source, same=value == values[PAPER]))


def _kind(source: str, same: bool = False) -> str:
    return "paper" if source == PAPER else "same" if same else "ours"


def _picture(picture: Picture) -> str:
    source = "data:image/png;base64," + b64encode(picture.png).decode()
    return f"<img{_attributes(src=source, alt=picture.title)}>"


def _text(name: str, text: str, **attributes: str) -> str:
    """
    >>> _text("p", "a < b", class_="note")
    '<p class="note">a &lt; b</p>'
    """
    return _tag(name, escape(text), **attributes)


def _tag(name: str, *children: str, **attributes: str) -> str:
    return f"<{name}{_attributes(**attributes)}>" + "\n".join(children) + f"</{name}>"


def _attributes(**attributes: str) -> str:
    return "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())
