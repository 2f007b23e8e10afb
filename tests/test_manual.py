"""The manual holds: its links lead somewhere, and its examples give what they show."""

import pkgutil
import re
import shutil

import pytest
from markdown_it import MarkdownIt

import manual_files
from evomatrix.cli import main
from evomatrix.model.boards import all_boards
from evomatrix.model.kinds import KINDS
from manual_desk import ROOT, Desk

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.md")]
every_page = pytest.mark.parametrize(
    "page", sorted(PAGES), ids=lambda page: page.relative_to(ROOT).as_posix()
)


def read(path):
    return path.read_text("utf-8")


@every_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
        linked = page.parent / (path or page.name)
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(linked).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    readme = read(ROOT / "README.md")
    assert [page for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


@every_page
def test_the_options_that_it_names_exist(page):
    ours = {flag for own in main.commands.values() for p in own.params for flag in p.opts}
    scripts = [*ROOT.glob("tools/*.py"), *ROOT.glob("examples/*.py")]
    ours |= {flag for path in scripts for flag in re.findall(r'"(--.*?)"', read(path))}
    named = set(re.findall(r"(?<![\w-])--[a-z][\w-]*", " ".join(spans(page))))
    assert named - ours <= {"--help"}


#: In an exported project.
EXPORTED = ("example/main/main.c",)


def test_the_files_that_the_manual_and_the_comments_name_exist():
    folders = ("boards", "docs", "examples", "firmware_templates", "host", "tests", "tools")
    files = [path for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file()]
    sources = [path for path in files if path.suffix in (".py", ".c", ".h", ".j2")]
    paths = "".join(f"{path.as_posix()}\n" for path in files)
    missing = [
        (path.name, named)
        for path in PAGES + sources
        for named in re.findall(r"`(?:\w+ )?(\w+/[\w/.-]+\.(?:py|c|h|j2|md|toml))\b", read(path))
        if f"/{named}\n" not in paths and named not in EXPORTED
    ]
    assert missing == []


@every_page
def test_the_python_names_and_the_benchmarks_that_it_names_exist(page):
    for name in re.findall(r"(?<![\w/])evomatrix(?:\.\w\w+)+", " ".join(spans(page))):
        pkgutil.resolve_name(name)
    parts = {path.stem.replace("_", "-") for path in ROOT.glob("tools/benchmarks/parts/*.py")}
    for span in spans(page):
        for named in re.findall(r"--parts((?: [a-z][\w-]*)+)", span):
            assert set(named.split()) <= parts


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_is_among_the_choices(name):
    assert f"`{name}`" in read(ROOT / "docs/kinds.md").partition("## Costs")[0]


@pytest.mark.parametrize("name", [board.name for board in all_boards()])
def test_it_says_what_was_checked_on_every_board(name):
    assert re.search(rf"^\| [^|]*`{name}`", read(ROOT / "docs/boards.md"), re.MULTILINE)


def spans(page):
    inlines = (token.children or [] for token in MarkdownIt().parse(read(page)))
    return [part.content for parts in inlines for part in parts if part.type == "code_inline"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    manual_files.write_all(folder := tmp_path_factory.mktemp("manual"))
    return folder


@pytest.fixture
def follow(files, tmp_path, monkeypatch, capsys):
    def page(name, text):
        if name != "tutorial.md":  # which starts in an empty folder
            shutil.copytree(files, tmp_path, dirs_exist_ok=True)
        monkeypatch.chdir(tmp_path)
        tokens = MarkdownIt().parse(text)
        with Desk(name, monkeypatch, capsys) as desk:
            desk.follow((t.info, t.content) for t in tokens if t.type in ("fence", "code_block"))

    return page


@every_page
def test_every_block_runs(page, follow):
    follow(page.name, read(page))


@pytest.mark.parametrize(
    "block",
    [
        "    evomatrix kinds",
        "```\nevomatrix kinds\n```",
        "```rust\nfn main() {}\n```",
        "```text\nevomatrix kinds\n```",
        "```sh\nmake all\n```",
        "```sh\npython tools/benchmark.py --data DIR --parts nonesuch\n```",
        "```console\n$ evomatrix boards\nnone\n```",
        "```c\nint x;\n```",
        "- In a list:\n\n  ```csv\n  a,b\n  ```",
    ],
)
def test_a_block_that_nothing_runs_or_that_is_wrong_fails(block, follow):
    with pytest.raises((AssertionError, KeyError, ValueError, SystemExit)):
        follow("new.md", block)
