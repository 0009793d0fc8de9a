import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from manual import DOCS, PAGES, ROOT, blocks, write_plugin
from townwatch.cli.main import main

REFERENCE = runpy.run_path(str(DOCS / "make_reference.py"))["PAGES"]


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs") / "tw-demo"
    assert main(["demo", str(folder), "--small"]) == 0
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh|python")], ids=lambda page: page.name)
def test_the_commands_and_code_on_a_page_run(no_workspace, demo_folder, monkeypatch, page):
    shutil.copytree(demo_folder, ".", dirs_exist_ok=True)
    monkeypatch.syspath_prepend(no_workspace.folder)
    for language, code in blocks(page, "sh|python"):
        if language == "sh":
            for words in filter(
                None, (shlex.split(line, comments=True) for line in code.replace("\\\n", "").split("\n"))
            ):
                assert words[0] == "tw"
                no_workspace(*words[1:])
        elif not write_plugin(code):
            exec(code, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_on_users_own_files_name_real_options(no_workspace, page):
    lines = [line for _, code in blocks(page, "text") for line in code.replace("\\\n", "").split("\n")]
    for words in (shlex.split(line, comments=True) for line in lines if line.startswith("tw ")):
        assert "Usage: tw" in no_workspace(*words[1:], "--help").out


@pytest.mark.parametrize("name", REFERENCE)
def test_the_reference_is_up_to_date(name):
    assert (DOCS / name).read_text("utf-8") == REFERENCE[name](), "run make docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, _, anchor in re.findall(r"\]\((?!http)([^)#]*)(#([^)]*))?\)", page.read_text("utf-8")):
        file = page.parent / (target or page.name)
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = Path(ROOT, "README.md").read_text("utf-8")
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in readme] == []
