"""The public API with its docstrings, and docs/reference.md as made from them."""

import ast
import inspect
import re
import textwrap
from functools import cached_property

import scorecard_kit as sk

INTRODUCTION = """# API reference

Every public name, after `import scorecard_kit as sk` and `import pandas as pd`.
`python docs/make_pages.py` makes this page from the docstrings, which `help()` shows too. The tests run each example.
"""
SECTION = re.compile(r"^(Args|Attributes|Returns|Raises|Examples):\n((?:(?: {4}.*)?(?:\n|$))+)", re.MULTILINE)
# Methods that our own layers call on each other. They are no promise to users.
INTERNAL = {
    "Binning": "findings_on from_dict to_dict",
    "Bins": "edges from_dict ignoring_case rules to_dict",
    "Constraints": "changed class_count",
    "Project": "inputs opened outputs",
    "Sample": "cached candidates declaration draw folds in_memory mean_weight needs_robust_tests outcome "
    "answer ask_ahead draw_ahead drawn_rows fold_search forget "
    "ordered_categories relative_weights store summarise take with_history",
    "Scorecard": "add_points ranking_baselines total_points",
    "ScoreColumn": "alone scorer_on",
    "Settings": "directions forced from_options in_effect limits pick stages",
}
TABLE_HEADINGS = {"Args": "Argument", "Attributes": "Attribute", "Raises": "Raises"}


def public_objects():
    """Each function and class by its full name. A class is followed by its documented methods and properties."""
    named = {name: getattr(sk, name) for name in sorted(sk.__all__, key=str.lower)}
    modules = {name: value for name, value in named.items() if inspect.ismodule(value)}
    for prefix, module in modules.items():
        named |= {f"{prefix}.{name}": getattr(module, name) for name in sorted(module.__all__, key=str.lower)}
    objects = {}
    for name, value in named.items():
        if value in objects.values():  # a name that a subpackage has too
            continue
        if inspect.isfunction(value) or (inspect.isclass(value) and value.__module__.startswith("scorecard_kit")):
            objects[name] = value
        if name in objects and inspect.isclass(value):
            objects |= {f"{name}.{member}": each for member, each in _members(value).items()}
    return objects


def _members(cls):
    members = {}
    for base in reversed(cls.__mro__):
        if base.__module__.startswith("scorecard_kit"):
            members |= {name: getattr(cls, name) for name in vars(base) if not name.startswith("_")}
    return {
        name: member
        for name, member in sorted(members.items())
        if (inspect.isroutine(member) or isinstance(member, property | cached_property))
        and member.__doc__
        and name not in INTERNAL.get(cls.__name__, "").split()
        and getattr(member, "__module__", "scorecard_kit").startswith(("scorecard_kit", "functools"))
    }


def _call(name, value):
    """The call with its defaults, without the types. They are read as written, which no Python version changes."""
    function = vars(value).get("__init__") if inspect.isclass(value) else value
    try:
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    except (OSError, TypeError):  # a property, or a dataclass, whose docstring lists its fields
        return ""
    if isinstance(value, property | cached_property):
        return ""
    arguments = definition.args
    arguments.args = [argument for argument in arguments.args if argument.arg not in ("self", "cls")]
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    lines = textwrap.wrap(f"{name}({ast.unparse(arguments)})", 110, subsequent_indent="    ", break_on_hyphens=False)
    return "```text\n" + "\n".join(lines) + "\n```\n\n"


def _section(found):
    heading, body = found[1], textwrap.dedent(found[2]).strip()
    if heading == "Examples":
        return f"```pycon\n{body}\n```\n\n"
    if heading == "Returns":
        return f"**Returns:** {' '.join(body.split())}\n\n"
    rows = []
    for entry in re.split(r"\n(?=\S)", body):
        names, _, meaning = " ".join(entry.split()).replace("|", r"\|").partition(": ")
        rows.append(f"| {', '.join(f'`{name}`' for name in names.split(', '))} | {meaning} |")
    return "\n".join([f"| {TABLE_HEADINGS[heading]} | Meaning |", "|---|---|", *rows]) + "\n\n"


def reference_page():
    objects, parts = public_objects(), [INTRODUCTION]
    top_level = [name for name in objects if name.rpartition(".")[0] not in objects]
    for module in dict.fromkeys(name.rpartition(".")[0] for name in top_level):
        names = [name for name in top_level if name.rpartition(".")[0] == module]
        links = (f"[{name.rpartition('.')[2]}](#sk{name.replace('.', '').lower()})" for name in names)
        parts.append(f"**{f'sk.{module}'.rstrip('.')}:** {', '.join(links)}\n")
    for name, value in objects.items():
        heading = f"## sk.{name}" if name in top_level else f"### {name}"
        call = _call(f"sk.{name}" if name in top_level else name.rpartition(".")[2], value)
        parts.append(f"{heading}\n\n{call}{SECTION.sub(_section, inspect.getdoc(value) or '').strip()}\n")
    return "\n".join(parts)
