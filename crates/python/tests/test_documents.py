"""The examples, the manual's commands and Python, and the stubs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# These build or install the project, and .ci/run does that itself.
BUILDING = re.compile(r"^(cargo|pip|git|cc|LD_PRELOAD=\S+) .*\n", re.MULTILINE)


def program(page: Path) -> str:
    """A page's blocks, in order, as one Python program."""
    steps = []
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            steps.append(text)
        elif commands := BUILDING.sub("", text).strip():
            steps.append(f"__import__('subprocess').run(['bash', '-euc', {commands!r}], check=True)\n")
    return "".join(steps)


def run(*arguments: str | Path, folder: Path) -> None:
    """Runs Python away from the checkout, with the `mscat` command on the path."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run([sys.executable, *arguments], check=True, cwd=folder, env=os.environ | {"PATH": path})


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_example(example: Path, tmp_path: Path) -> None:
    if example.name.startswith("torch_"):
        pytest.importorskip("torch")
    run(example, folder=tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if program(page)], ids=lambda path: path.name)
def test_page(page: Path, tmp_path: Path) -> None:
    run("-c", program(page), folder=tmp_path)


def test_every_page_with_rust_is_a_doctest() -> None:
    tested = (ROOT / "xtask/src/lib.rs").read_text(encoding="utf-8")
    for page in PAGES:
        assert b"```rust" not in page.read_bytes() or f'/{page.relative_to(ROOT).as_posix()}"' in tested, page


def test_the_stub_matches_the_compiled_module(tmp_path: Path) -> None:
    (tmp_path / "mypy.ini").write_text("[mypy]\nfollow_imports = skip\nignore_missing_imports = True\n")
    run("-m", "mypy.stubtest", "mscat._mscat", "--mypy-config-file", "mypy.ini", folder=tmp_path)
