"""The manual's Python. tests/hdl/test_integration.py runs that of the integration guide."""

import ast
import inspect

from .pages import ROOT, blocks, every_page


@every_page
def test_what_the_examples_call_takes_their_arguments(page):
    for example in blocks(page, "python"):
        tree, names = ast.parse(f"import kinegate\n{example}"), {}
        imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
        exec("\n".join(map(ast.unparse, imports)), names)
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            name = ast.unparse(call.func)
            source = inspect.getmodule(names.get(name.partition(".")[0]))
            if source and source.__name__.startswith("kinegate"):
                keywords = dict.fromkeys(keyword.arg for keyword in call.keywords)
                inspect.signature(eval(name, names)).bind(*call.args, **keywords)
            if name == "kinegate.preset":
                eval(ast.unparse(call), names)


def test_the_unit_that_is_added_passes_its_bench(simulator):
    [example], names = blocks(ROOT / "docs" / "development.md", "python"), {}
    exec(example, names)
    names["test_distance"](simulator)
