"""A figure as inline SVG, laid out once for a desktop and once for a phone."""

import re
from io import StringIO

import matplotlib
from matplotlib.text import Text

STYLE = frozendict({"svg.fonttype": "none", "axes.titlesize": "medium"})
PHONE_INCHES, SMALLEST_POINTS = 4, 9  # which is 10 pixels on a screen of 360


def inline_svgs(draw, label):
    """Both layouts of what ``draw`` returns. The style sheet shows one."""
    with matplotlib.rc_context(STYLE):
        figure = draw()
        return _svg(figure, "wide", label) + _svg(_narrowed(figure), "narrow", label)


def _narrowed(figure):
    """Less paper under the same type, where scaling the picture would shrink its labels."""
    figure.set_figwidth(PHONE_INCHES)
    for text in figure.findobj(Text):
        text.set_fontsize(max(text.get_fontsize(), SMALLEST_POINTS))
    figure.draw_without_rendering()
    if any(_width(ax.title) > 1.1 * _width(ax) for ax in figure.axes):
        for ax in figure.axes:
            ax.title.set_text(re.sub(r"(?m)^(.*?[:,]) ", "\\1\n", ax.get_title()))
    for legend in [legend for legend in figure.legends if _width(legend) > _width(figure)]:
        legend.remove()
        labels = [text.get_text() for text in legend.texts]
        figure.legend(legend.legend_handles, labels, loc="outside lower center", frameon=False)
    return figure


def _width(artist):
    return artist.get_window_extent().width


def _svg(figure, layout, label):
    """Black becomes the page's text colour, so it suits both themes."""
    file = StringIO()
    with matplotlib.rc_context({"svg.hashsalt": layout}):  # a hidden layout's ids are no use
        figure.savefig(file, format="svg", transparent=True, bbox_inches="tight", pad_inches=0.05)
    svg = file.getvalue().partition("<svg ")[2].replace("#000000", "currentColor")
    svg = re.sub(r"<(metadata|style)\b.*?</\1>", "", svg, flags=re.S)
    return f'<svg class="{layout}" role="img" aria-label="{label}" data-search-exclude {svg}'
