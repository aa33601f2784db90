"""The built site, served on loopback and read in headless Chromium."""

import ast
import code
import doctest
import re
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tsir_ref.paper.irm import irm
from tsir_ref.paper.strategies import STRATEGIES
from tsir_ref.plots.example import ten_series_and_dtw

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
if CHROMIUM is None:
    pytest.skip("needs chromium on PATH", allow_module_level=True)
pytest.importorskip("mkdocs", reason="needs the docs extra")
playwright = pytest.importorskip("playwright.sync_api", reason="needs the docs dependency group")
expect = playwright.expect

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PHONE = {"width": 360, "height": 700}
SCROLLING = "nodes => nodes.filter(n => n.scrollWidth > n.clientWidth).map(n => n.textContent)"
UNREADABLE = """labels => labels.filter(label => {
    const box = label.getBoundingClientRect(), frame = label.closest("svg").getBoundingClientRect();
    const { a, b } = label.getScreenCTM();
    const pixels = parseFloat(getComputedStyle(label).fontSize) * Math.hypot(a, b);
    return pixels < 9.5 || box.left < frame.left - 1 || box.right > frame.right + 1;
}).map(label => label.textContent)"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def origin(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def page(browser, origin):
    """A tab that fails its test on a console error, or on a request to another host."""
    problems = []

    def refuse(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    with browser.new_context(base_url=origin) as context:
        context.route(lambda url: not url.startswith(origin), refuse)
        context.on("console", lambda line: line.type == "error" and problems.append(line.text))
        context.on("weberror", lambda error: problems.append(str(error.error)))
        yield context.new_page()
    assert problems == []


def written_pages(site, containing=""):
    files = sorted(set(site.rglob("index.html")) - set(site.glob("source/**/index.html")))
    return [f.relative_to(site).as_posix() for f in files if containing in f.read_text("utf-8")]


def test_every_page_is_typeset_and_fits_a_phone(page, site):
    page.set_viewport_size(PHONE)
    for file in [*written_pages(site), "source/tsir_ref/"]:
        page.goto(file)
        assert page.locator(".arithmatex, merror, blockquote blockquote").count() == 0, file
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), file
        assert page.locator("div.maths, div.maths > div").evaluate_all(SCROLLING) == [], file
        assert page.locator(".plot svg:visible").count() == page.locator(".plot").count(), file
        assert page.locator(".plot svg:visible text").evaluate_all(UNREADABLE) == [], file


def test_equations_carry_the_numbers_of_the_paper(page):
    numbers = []
    for name in "naive-rank", "compression-rate", "irm":
        page.goto(f"read-along/{name}/")
        numbers += page.locator(".maths .tag").all_inner_texts()
    assert numbers == [f"({n})" for n in range(1, 8)]


def test_the_paper_index_leads_to_a_function_and_its_test(page):
    page.goto("reference/paper-index/")
    row = page.get_by_role("row").filter(has_text="warping_path")
    row.get_by_role("link", name="warping_path", exact=True).click()
    page.wait_for_url("**/source/tsir_ref/*")
    expect(page.locator(":target + .highlight")).to_contain_text("def warping_path(")
    expect(page.locator(":target + .highlight")).to_be_in_viewport()
    page.go_back()
    row.get_by_role("link", name="test_dtw.py").click()
    page.wait_for_url("**/source/tests/*")
    expect(page.locator("h2:target")).to_contain_text("test_dtw.py")
    expect(page.locator("h2:target")).to_be_in_viewport()


def test_a_fraction_is_laid_out_as_one(page):
    page.goto("read-along/compression-rate/")
    top, bottom = (part.bounding_box() for part in page.locator("mfrac").first.locator("> *").all())
    assert top["y"] < top["y"] + top["height"] <= bottom["y"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_figures_take_the_colour_of_the_text(page, scheme):
    page.emulate_media(color_scheme=scheme)
    page.goto("read-along/osp/")
    theme = "slate" if scheme == "dark" else "default"
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", theme)
    color = page.locator("article").evaluate("node => getComputedStyle(node).color")
    expect(page.locator(".plot text").first).to_have_css("fill", color)


def test_search_finds_a_page(page):
    page.goto("")
    page.get_by_role("textbox", name="Search").press_sequentially("hubs")
    expect(page.locator(".md-search-result")).to_contain_text("INSIGHT", timeout=20_000)


def test_search_finds_the_glossary_first(page):
    page.goto("")
    search, first = page.get_by_role("textbox", name="Search"), page.locator(".md-search-result li")
    for word in "window keep band radius budget OSP shapelet prototype novelty".split():
        search.clear()
        search.press_sequentially(word)
        link = first.locator("a").nth(1)  # the page comes first, and then its best section
        expect(link).to_have_attribute(
            "href", re.compile(f"glossary/.*#{word}$", re.I), timeout=20_000
        )


class Prompt(code.InteractiveConsole):
    """Python's prompt, which notes each statement that it is given in place of running it."""

    def __init__(self):
        super().__init__()
        self.statements = []

    def runsource(self, source, filename="<input>", symbol="single"):
        complete = code.compile_command(source, filename, symbol)
        self.statements += map(ast.dump, ast.parse(source).body if complete else [])
        return not complete


def copied_examples(page):
    """Each example as it is shown, and as its button copies it."""
    page.context.grant_permissions(["clipboard-read"])
    page.locator("article details").evaluate_all("all => all.forEach(one => one.open = true)")
    for block in page.locator("article pre", has=page.locator(".gp", has_text=">>>")).all():
        block.locator("[data-clipboard-target]").click()
        yield block.locator("code").text_content(), page.evaluate("navigator.clipboard.readText()")


def test_the_prompt_reads_each_copied_example_as_doctest_does(page, site):
    files = written_pages(site, containing="&gt;&gt;&gt; ")
    assert len(files) > 20
    for file in files:
        page.goto(file)
        examples = list(copied_examples(page))
        assert examples, file
        for shown, copied in examples:
            source = "".join(one.source for one in doctest.DocTestParser().get_examples(shown))
            prompt = Prompt()
            waiting = [prompt.push(line) for line in copied.splitlines()][-1]
            assert not waiting, copied
            assert prompt.statements == list(map(ast.dump, ast.parse(source).body)), copied


@pytest.mark.parametrize("file", ["guides/add-a-method/", "reference/api/"])
def test_copied_examples_run_at_the_prompt(page, file, tmp_path):
    page.goto(file)
    pasted = "".join(copied for _, copied in copied_examples(page))
    python = [sys.executable, "-qi"]
    result = subprocess.run(python, input=pasted, cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout
    assert result.stderr.strip(">. \n") == ""


def test_the_step_through_shows_every_step_by_the_arrow_keys(page):
    page.goto("read-along/step-through/")
    for strategy in STRATEGIES:
        page.get_by_label("Strategy").select_option(strategy)
        page.locator(".series").first.click()
        shown = []
        for _ in range(12):
            shown += re.findall(r"(\d) goes", page.locator(".status").inner_text())
            page.keyboard.press("ArrowRight")
        assert shown == [str(step.removed) for step in irm(*ten_series_and_dtw(), strategy)]

        page.get_by_label("Strategy").focus()
        for _ in range(12):
            page.keyboard.press("ArrowLeft")
        expect(page.locator(".count")).to_have_text("10 of 10 left")
        expect(page.get_by_label("Strategy")).to_have_value(strategy)


def test_the_step_through_goes_back_and_forth(page):
    page.goto("read-along/step-through/")
    status, heap = page.locator(".status"), page.locator(".heap .entry")
    left = page.locator(".series:not(.gone)")
    back, forward = (page.get_by_role("button", name=name, exact=True) for name in ("Back", "Next"))

    expect(back).to_be_disabled()
    expect(status).to_contain_text("Editing")
    expect(heap).to_have_text(["00.600", "80.924"])
    forward.click(click_count=2)
    expect(heap).to_have_count(12)
    expect(heap.first).to_have_text("1 and 20.493")
    expect(page.locator(".stays")).to_contain_text("2: hill")

    for _ in range(4):
        page.keyboard.press("ArrowRight")
    expect(status).to_contain_text("IR_M stops here")
    expect(left).to_have_count(4)
    expect(page.locator(".heap .different")).to_have_count(2)

    forward.click(click_count=3)
    expect(forward).to_be_disabled()
    expect(left).to_have_count(2)

    back.click(click_count=7)
    page.get_by_label("Strategy").select_option("hybrid")
    expect(status).to_contain_text("Their average becomes 1")
    expect(left).to_have_count(8)
