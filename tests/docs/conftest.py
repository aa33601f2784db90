import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The directory of the site that MkDocs builds."""
    pytest.importorskip("mkdocs", reason="needs the docs dependencies")
    output_directory = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", output_directory]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True)
    return output_directory
