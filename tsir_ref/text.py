"""Show users' text as text."""


def printable(text: str, most: int | None = None) -> str:
    r"""Spell out control characters, which a terminal would obey, and cut to ``most`` characters.

    >>> print(printable("red\x1b[31m"), printable("abcdef", 4))
    red\x1b[31m abc…
    """
    text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
    return text if most is None or len(text) <= most else text[: most - 1] + "…"


def counted(count: int, one: str, many: str = "") -> str:
    """
    >>> counted(1, "gap"), counted(1200, "class", "classes")
    ('1 gap', '1,200 classes')
    """
    return f"{count:,} {one if count == 1 else many or one + 's'}"
