"""Extract named definitions from the repository's Python and C files."""

import ast
import re
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parents[2]


def render_definitions(path, *names):
    """Return a fenced code block with the definitions of ``names`` in the file at ``path``."""
    text = (ROOT / path).read_text(encoding="utf-8")
    language = "python" if path.endswith(".py") else "c"
    find_definition = find_python_definition if language == "python" else find_c_function
    found = {name: find_definition(text, name) for name in names}
    if missing := [name for name, code in found.items() if code is None]:
        raise LookupError(f"{path} does not define {', '.join(missing)}")
    return f'```{language} title="{path}"\n' + "\n\n".join(found.values()) + "\n```"


def find_python_definition(text, name):
    """A function, class, method or constant, less its docstring's arguments and examples."""
    node = ast.parse(text)
    for part in name.split("."):
        node = next((child for child in node.body if get_defined_name(child) == part), None)
        if node is None:
            return None
    lines = text.splitlines()[get_first_line_number(node) - 1 : node.end_lineno]
    return re.sub(r'\n\n +(Args:|>>> ).*?"""', '"""', dedent("\n".join(lines)), flags=re.S)


def find_c_function(text, name):
    """A function whose braces are in column 0, with the comment above it."""
    comment = r"(/\*((?!\*/).)*\*/\n)?"
    match = re.search(rf"^{comment}\w[^\n(]*\b{name}\([^;{{]*^{{.*?^}}", text, flags=re.M | re.S)
    return match and match[0]


def get_defined_name(node):
    """Return the name that the statement ``node`` defines, or None."""
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name), *_]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
        case ast.TypeAlias(name=ast.Name(id=name)):
            return name
    return None


def get_first_line_number(node):
    """Return the line number at which ``node`` starts, including its decorators."""
    return min(item.lineno for item in [node, *getattr(node, "decorator_list", [])])
