"""The manual, the docstrings and the examples say what the library does."""

import doctest
import inspect
import pkgutil
import re
import runpy
from importlib import import_module

import pytest

import ctree
from support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
# A Python block, and the text block that shows its output if one comes straight after it.
BLOCK = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?", re.DOTALL | re.MULTILINE)
FENCED = re.compile(r"^```.*?^```$", re.DOTALL | re.MULTILINE)


def read(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return FENCED.sub("", read(page))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def docstring_examples():
    modules = (import_module(each.name) for each in pkgutil.walk_packages(ctree.__path__, "ctree."))
    found = (test for module in modules for test in doctest.DocTestFinder().find(module))
    return sorted(test for test in found if test.examples)


def name_of(item):
    return item.name


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(read(page))], ids=name_of)
def test_a_page_runs_and_prints_what_it_shows(page, capsys):
    text, names = read(page), {}
    for block in BLOCK.finditer(text):
        code, shown = block.groups("")
        lines_above = "\n" * text.count("\n", 0, block.start(1))  # for the traceback's numbers
        exec(compile(lines_above + code, page, "exec"), names)
        printed = capsys.readouterr().out
        if shown:
            assert printed.split() == shown.split()


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    readme = read(ROOT / "README.md")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("example", docstring_examples(), ids=name_of)
def test_a_docstring_prints_what_it_shows(example):
    report = []
    result = doctest.DocTestRunner(verbose=False).run(example, out=report.append)
    assert not result.failed, "".join(report)


@pytest.mark.parametrize("name", ctree.__all__)
def test_a_public_name_has_an_example(name):
    assert re.search(r"^Examples\n-+\n.*^>>> ", inspect.getdoc(getattr(ctree, name)), re.M | re.S)


@pytest.mark.parametrize("name", [name for name in ctree.__all__ if name[0].isupper()])
def test_public_methods_have_docstrings(name):
    methods = inspect.getmembers(getattr(ctree, name), inspect.isfunction)
    assert [each for each, method in methods if each[0] != "_" and not inspect.getdoc(method)] == []


def test_the_penguins_example_grows_three_accurate_trees(capsys):
    runpy.run_path(str(ROOT / "examples" / "penguins.py"))
    printed = capsys.readouterr().out
    accuracies = dict(re.findall(r"^(\S+) +([\d.]+)% with", printed, re.MULTILINE))
    assert list(accuracies) == ["ID3", "C4.5", "CART"]
    assert all(float(percent) > 90 for percent in accuracies.values())
    assert printed.count("\n|--- flipper_length_mm <=") == 3


@pytest.mark.parametrize("name", ctree.__all__)
def test_a_public_name_has_a_signature_that_can_be_read(name):
    """Annotations are evaluated for it, so they must not name what is imported only for mypy."""
    assert inspect.signature(getattr(ctree, name)).parameters
