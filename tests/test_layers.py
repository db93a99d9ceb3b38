"""The structure of the source: imports point down the layers, none makes a cycle, and private names stay private."""

import ast
import graphlib
from pathlib import Path

import cutline

PACKAGE = Path(cutline.__file__).parent
LAYERS = ["inputs", "counting", "stats", "intervals", "sources", "render", "results", "metrics", "cli"]
OF_LIBRARIES = {"_replace", "_asdict", "_fields", "_exit", "_getframe", "_jsc"}  # of named tuples, os, sys and Spark
TREES = {
    ".".join(("cutline", *path.relative_to(PACKAGE).with_suffix("").parts)).removesuffix(".__init__"): ast.parse(
        path.read_text(encoding="utf-8")
    )
    for path in PACKAGE.rglob("*.py")
}


def nodes(tree, with_types):
    """All of them, inside functions too. What stands under `if TYPE_CHECKING` never runs."""
    for child in ast.iter_child_nodes(tree):
        if with_types or not (isinstance(child, ast.If) and ast.unparse(child.test) == "TYPE_CHECKING"):
            yield child
            yield from nodes(child, with_types)


def imported(tree, with_types=False):
    names = set()
    for node in nodes(tree, with_types):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {full if (full := f"{node.module}.{one.name}") in TREES else node.module for one in node.names}
    return names & TREES.keys() - {"cutline"}


def height(module):
    layer = module.split(".")[1]
    return LAYERS.index(layer) if layer in LAYERS else -1


def is_private(name):
    return name.startswith("_") and not name.endswith("_") and name not in OF_LIBRARIES


def private_reads(tree):
    """A module may use the private names that it defines, and a class those that it inherits."""
    own = {getattr(node, "name", None) for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    stored = [node for node in ast.walk(tree) if isinstance(getattr(node, "ctx", None), ast.Store)]
    own |= {node.id for node in stored if isinstance(node, ast.Name)}
    own |= {node.attr for node in stored if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self"}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            yield from (one.name for one in node.names if is_private(one.name))
        elif isinstance(node, ast.Attribute) and is_private(node.attr) and node.attr not in own:
            yield from [node.attr] * (ast.unparse(node.value) not in ("self", "cls", "super()"))


def test_imports_point_down_the_layers():
    inner = {name: tree for name, tree in TREES.items() if name not in ("cutline", "cutline.__main__")}
    pairs = [(name, other) for name, tree in inner.items() for other in imported(tree, with_types=True)]
    assert [(name, other) for name, other in pairs if height(other) > height(name)] == []


def test_no_import_makes_a_cycle():
    order = graphlib.TopologicalSorter({name: imported(tree) for name, tree in TREES.items()}).static_order()
    assert set(order) == set(TREES)


def test_no_module_reads_the_private_names_of_another():
    assert [(name, read) for name, tree in TREES.items() for read in private_reads(tree)] == []


def test_these_checks_see_what_they_look_for():
    tree = ast.parse("def late(ev):\n    from cutline.results.cut import _read_floors\n    return ev._values")
    assert imported(tree) == {"cutline.results.cut"}
    assert sorted(private_reads(tree)) == ["_read_floors", "_values"]
