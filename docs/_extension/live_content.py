r"""A Markdown extension for what the site takes from the code, and for maths.

Each directive is a line of its own. One that names something missing fails the build.

    @source PATH NAME...           definitions from a Python or C file
    @figure MODULE.NAME CAPTION    what that function, of a module in this folder, draws
    @step-through                  IR_M on the ten series
    @source-links                  links the rest of the paper index to the listings
    @listings DIRECTORY            the files under it that the paper index names

An equation may end in \tag{NUMBER}. On a narrow screen it breaks at \allowbreak or \qquad.
"""

import html
import json
import re
from textwrap import indent

import read_along
import read_along_forest
import read_along_train
from definitions import render_definitions
from inline_svg import inline_svgs
from latex2mathml.converter import convert
from markdown import Extension
from markdown.postprocessors import Postprocessor
from markdown.preprocessors import Preprocessor
from source_pages import link_cells, render_listings

import tsir_ref
from tsir_ref.paper.steps import Merge
from tsir_ref.paper.strategies import STRATEGIES
from tsir_ref.plots.canvas import CLASS_COLORS
from tsir_ref.plots.example import CLASS_NAMES, ten_series_and_dtw
from tsir_ref.plots.frames import frames

FIGURES = frozendict(
    {module.__name__: module for module in (read_along, read_along_forest, read_along_train)}
)
IMPORTS = frozendict(
    {name: f"from tsir_ref import {name}" for name in tsir_ref.__all__}, np="import numpy as np"
)


class LiveContent(Extension):
    def extendMarkdown(self, md):
        md.preprocessors.register(Directives(md), "directives", 28)  # just before code fences
        md.preprocessors.register(DocstringExamples(md), "docstring_examples", 27)
        md.postprocessors.register(MathML(md), "mathml", 5)


class Directives(Preprocessor):
    def run(self, lines):
        text, _, index_table = "\n".join(lines).partition("\n@source-links\n")
        if index_table:
            text += "\n" + link_cells(index_table)
        pattern = r"^( *)@(source|listings|figure|step-through)\b *(.*)$"
        return re.sub(pattern, self.expand, text, flags=re.M).split("\n")

    def expand(self, match):
        margin, directive, arguments = match.groups()
        if directive == "source":
            return indent(render_definitions(*arguments.split()), margin)
        if directive == "listings":
            return render_listings(arguments)
        markup = figure(*arguments.split(" ", 1)) if directive == "figure" else step_through()
        return margin + self.md.htmlStash.store(markup)


class DocstringExamples(Preprocessor):
    """Fence a docstring's doctests, which Markdown would take for nested quotations."""

    def run(self, lines):
        text = "\n".join(lines)
        if "```" in text:
            return lines
        return re.sub(r"^>>> .*(\n.+)*", self.fence, text, flags=re.M).split("\n")

    def fence(self, match):
        """With the imports that a doctest gets from its module, and a reader does not."""
        example = match[0]
        for name in sorted(set(re.findall(r"(?<![\w.])\w+(?=[(.])", example)), reverse=True):
            if name in IMPORTS and not re.search(rf"import .*\b{name}\b", example):
                example = f">>> {IMPORTS[name]}\n{example}"
        return f"```pycon\n{example}\n```"


class MathML(Postprocessor):
    """Typeset what arithmatex has marked, so that the browser needs no script or web font."""

    def run(self, text):
        pattern = r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>'
        return re.sub(pattern, self.typeset, text, flags=re.S)

    def typeset(self, match):
        tag, latex = match[1], html.unescape(match[2])
        mathml = equation(latex) if tag == "div" else convert(latex)
        if "\\" in mathml:
            raise ValueError(f"unknown LaTeX command in {latex!r}")
        return f'<{tag} class="maths">{mathml}</{tag}>'


def equation(latex):
    """Browsers do not break MathML, so each part is an element of its own, which CSS wraps."""
    latex, _, number = latex.partition(r"\tag")
    parts = latex.replace(r"\qquad", r"\quad\allowbreak\quad").split(r"\allowbreak")
    mathml = "".join(convert(part, display="block") for part in parts)
    return f"<div>{mathml}</div>" + (number and f'<span class="tag">({number.strip("{ }")})</span>')


def figure(name, caption):
    module, function = name.rsplit(".", 1)
    caption = html.escape(caption)
    drawings = inline_svgs(getattr(FIGURES[module], function), caption.replace("`", ""))
    caption = re.sub(r"`(.*?)`", r"<code>\1</code>", caption)
    return f'<figure class="plot">{drawings}<figcaption>{caption}</figcaption></figure>'


def step_through():
    """The frames of each strategy, as JSON for assets/step-through.js."""
    X, y, dtw = ten_series_and_dtw()
    data = {
        "classes": [{"name": CLASS_NAMES[c], "color": CLASS_COLORS[c]} for c in y],
        "strategies": {name: list(map(_plain, frames(X, y, dtw, name))) for name in STRATEGIES},
    }
    return f'<div id="step-through" data-frames="{html.escape(json.dumps(data))}"></div>'


def _plain(frame):
    step = frame.step and {"removed": frame.step.removed}
    if isinstance(frame.step, Merge):
        averaged = frame.step.hybrid is not None
        step |= {"kept": frame.step.kept, "rate": frame.step.rate, "averaged": averaged}
    series = {i: values[0].round(3).tolist() for i, values in frame.series.items()}
    return {"series": series, "heap": frame.heap, "step": step, "atOsp": frame.at_osp}
