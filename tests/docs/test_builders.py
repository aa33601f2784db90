"""MkDocs and Zensical build the same content from one configuration."""

import html
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import pytest

pytest.importorskip("zensical", reason="needs the docs dependencies")

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def zensical_site(tmp_path_factory):
    """Build a copy of the project, because Zensical writes only inside the project root."""
    project = tmp_path_factory.mktemp("project")
    shutil.copy(ROOT / "mkdocs.yml", project)
    for name in "docs", "tsir_ref", "csrc", "tests":
        shutil.copytree(ROOT / name, project / name, ignore=shutil.ignore_patterns("__pycache__"))
    subprocess.run([sys.executable, "-m", "zensical", "build", "--strict"], cwd=project, check=True)
    return project / "site"


@pytest.fixture(scope="module", params=["site", "zensical_site"])
def articles(request):
    return read_articles(request.getfixturevalue(request.param))


def read_articles(site):
    """Return the HTML of each page's content, without the theme's, by URL path."""
    articles = {}
    for file in site.rglob("index.html"):
        url = "/" + file.relative_to(site).as_posix().removesuffix("index.html")
        articles[url] = re.search(r"<article.*</article>", file.read_text("utf-8"), re.S)[0]
    return articles


def extract_words(article):
    return html.unescape(re.sub(r"<[^>]*>", " ", article)).split()


def extract_drawings(article):
    return re.findall(r' (?:d|data-frames)="([^"]*)"', article)


@pytest.mark.parametrize("extract", [extract_words, extract_drawings])
def test_builders_give_the_same_content(site, zensical_site, extract):
    expected = read_articles(site)
    actual = read_articles(zensical_site)
    assert actual.keys() == expected.keys()
    assert any(map(extract, expected.values()))
    for url, article in expected.items():
        assert extract(actual[url]) == extract(article), url


def test_every_directive_is_expanded(articles):
    for url, article in articles.items():
        assert not re.search(r'<p>(@|:::)|class="arithmatex"', article), url


def test_every_internal_link_has_a_target(articles):
    """Zensical's own validation reads the Markdown source, which lacks the generated links."""
    assert "source/tsir_ref/#" in articles["/reference/paper-index/"]
    for url, article in articles.items():
        for href in re.findall(r'<a [^>]*href="(?!https?:)([^"]*)"', article):
            target, fragment = urldefrag(urljoin(url, href))
            assert target in articles, (url, href)
            assert not fragment or f'id="{fragment}"' in articles[target], (url, href)


def test_the_api_page_renders_every_object(articles):
    names = re.findall(r"^::: (\S+)", (ROOT / "docs/reference/api.md").read_text("utf-8"), re.M)
    assert names
    assert set(names) <= set(re.findall(r'id="([^"]*)"', articles["/reference/api/"]))
