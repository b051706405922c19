"""report.html, used in headless Chromium."""

import json
import os
import shutil

import numpy as np
import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

import admire_bridge as ab
from admire_bridge.report import page_parts
from admire_bridge.report.page import report_files
from admire_bridge.report.page_cnv import cnv_report
from admire_bridge.report.page_genes import dosage_report, twilight_report

REPORTS = {
    ab.CnvResult: cnv_report,
    ab.TwilightResult: twilight_report,
    ab.DosageResult: dosage_report,
}

FLAGS = [
    *("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"),
    *("disable-component-update", "disable-sync", "disable-dev-shm-usage", "window-size=1280,1000"),
]


class Page:
    def __init__(self, browser):
        self.browser = browser

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.browser.execute_script(script, selector)

    def number_of(self, section, title):
        return self.texts(f"#{section} th").index(title) + 1

    def column(self, section, title):
        return self.texts(f"#{section} td:nth-child({self.number_of(section, title)})")

    def click(self, selector):
        element = self.find(selector)
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def sort(self, section, title):
        self.click(f"#{section} th:nth-child({self.number_of(section, title)}) button")

    def search(self, section, text):
        self.find(f"#{section} input").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, text)

    def choose(self, event):
        self.click(f"#events td:first-child[title={event}]")
        self.wait_for(event)

    def wait_for(self, event):
        WebDriverWait(self.browser, 20, 0.02).until(lambda _: self.texts("#locus h3") == [event])


@pytest.fixture(scope="module")
def browser(need):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    need(chromium and driver, "needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS + ["no-sandbox"] * is_root:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture(scope="module")
def page_files(tmp_path_factory):
    written = {}

    def file_of(result):
        if result not in written:
            written[result] = tmp_path_factory.mktemp("page") / "report.html"
            report_files(REPORTS[type(result)](result), result.record, "pdf")["report.html"](
                written[result]
            )
        return written[result]

    return file_of


@pytest.fixture
def visit(browser, page_files):
    """Opens a result's page. Afterwards, it must have logged nothing and asked for nothing."""
    opened = []

    def visit(result):
        opened.append(page_files(result).as_uri())
        browser.get(opened[-1])
        return Page(browser)

    yield visit
    assert browser.get_log("browser") == []
    log = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = [entry["params"] for entry in log if entry["method"] == "Network.requestWillBeSent"]
    asked = {one["request"]["url"] for one in requests if one["documentURL"] in opened}
    assert {url for url in asked if not url.startswith("data:")} == set(opened)


def test_events_sort_by_number_and_by_text(visit, planted):
    page, events = visit(planted), planted.to_frame()
    assert len(events) >= 3
    assert page.column("events", "Event") == list(events.sort_values("q_value")["event"])
    page.sort("events", "Start")
    starts = [f"{start:,}" for start in sorted(events["start"])]
    assert page.column("events", "Start") == starts
    page.sort("events", "Start")
    assert page.column("events", "Start") == starts[::-1]
    page.sort("events", "Event")
    assert page.column("events", "Event") == sorted(events["event"])
    for _ in "up", "down":
        page.sort("events", "Stability")
        assert page.column("events", "Stability")[-1] == ""


def test_a_search_finds_genes_with_whole_words_first(visit, planted, event_at):
    page = visit(planted)
    page.search("events", "far")
    assert page.column("events", "Chr") == ["3", "1"]
    page.search("events", "far LOSS")
    assert page.column("events", "Event") == [event_at("3")]
    page.search("events", "(.*")
    assert page.texts("#events [role=status]") == [f"0 of {len(planted.to_frame())} rows"]


def test_a_click_shows_the_locus(visit, planted, event_at):
    page = visit(planted)
    page.choose(event_at("3"))
    assert {"FAR", "NEAR", "Position on chromosome 3 (Mb)"} <= set(page.texts("#locus text"))
    assert page.texts("tr[aria-current=true] td:first-child") == [event_at("3")]

    carriers = page.find("#locus image.samples")
    top = 2 - carriers.size["height"] // 2
    ActionChains(page.browser).move_to_element_with_offset(carriers, 0, top).perform()
    name, value = page.find(".pointer").text.split(": log2 ratio about ")
    assert name == planted.event_amplitudes.loc[event_at("3")].idxmin()
    assert float(value) == pytest.approx(planted.gene_values.loc["FAR", name], abs=0.03)

    page.choose(event_at("1"))
    parent = planted.to_frame().set_index("event").loc[event_at("1"), "parent"]
    page.click(f"#locus [data-event={parent}]")
    page.wait_for(parent)
    assert "broad gain" in page.find(".facts").text


def test_names_from_the_input_stay_text(visit, planted, event_at, odd_names):
    page = visit(planted)
    page.choose(event_at("1"))
    assert {odd_names[2], odd_names[3], "<i>$x^$</i>"} <= set(page.texts("#locus text"))
    assert any(text.startswith("</script><img") for text in page.texts("#locus text"))
    assert "<i>$x^$</i>" in page.column("events", "Genes")
    assert set(page.column("groups", "Group")) == {"<s>a", "b"}
    assert "<u>genes.bed" in page.find("#input").text
    assert page.texts("b, i, u, s, img[onerror]") == []


def test_no_event_is_explained(visit, quiet):
    page = visit(quiet)
    assert "No recurrent event was found at FDR 1e-06" in page.find("#events").text
    assert page.texts("#locus, #events table") == []
    script = "return [...document.images].map(image => image.naturalWidth > 0)"
    assert page.browser.execute_script(script) == [True, True]


def test_a_long_table_of_genes(visit, odd_names, monkeypatch):
    monkeypatch.setattr(page_parts, "MOST_ROWS", 450)
    matrix, samples, _ = ab.simulate_expression(genes=500, samples=12)
    matrix.index = [*odd_names, *matrix.index[len(odd_names) :]]
    matrix.iloc[-1] = np.nan
    result = ab.twilight(matrix, "<b>" + samples["group"], permutations=100)
    page = visit(result)
    ranked = list(result.genes.sort_values("p_value", kind="stable")["gene"])
    assert page.column("genes", "Gene") == ranked[:200]
    assert "50 less significant rows are only in genes.tsv" in page.find("[role=status]").text
    page.click("#genes .more")
    page.click("#genes .more")
    assert page.column("genes", "Gene") == ranked[:450]
    assert not page.find("#genes .more").is_displayed()
    page.search("genes", "</script>")
    assert page.column("genes", "Gene") == odd_names[:1]
    assert len(page.texts("#plots img")) == len(result.plots)
    assert "1 genes" in page.find("#input").text
    assert page.texts("b") == []


def test_p_values_alone(visit):
    page = visit(ab.sep(np.random.default_rng(0).beta(0.5, 1, 300)))
    assert page.texts("#genes th") == ["Gene", "p-value", "q-value", "Local FDR"]


def test_dosage_is_called_evidence(visit, planted):
    copies = planted.gene_values
    noise = np.random.default_rng(0).normal(8, 0.3, copies.shape)
    matrix = pd.DataFrame(noise, copies.index, copies.columns)
    matrix.loc["NEAR"] += 3 * copies.loc["NEAR"]
    page = visit(ab.dosage_test(planted, matrix))
    assert "evidence, not proof" in page.find("#dosage").text
    assert page.column("dosage", "Gene")[0] == "NEAR"
    assert page.column("dosage", "Responsive")[0] == "yes"
    assert len(page.texts("#dosage img")) == 2
