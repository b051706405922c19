"""report.html, used in headless Chromium and Firefox."""

import base64
import io
import re
import shutil
import xml.etree.ElementTree as ET
from decimal import Decimal
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import PIL.Image
import pytest
from browsers import LAPTOP, PROGRAMS, TELEPHONE, Page, started
from cohorts import Toy
from pypdf import PdfReader
from selenium.webdriver import Keys

import admire_bridge as ab
from admire_bridge.cnv.annotate.matrices import values_by_gene
from admire_bridge.report.cnv import page_cohort
from admire_bridge.report.cnv.page import cnv_report
from admire_bridge.report.genes.dosage_page import dosage_report
from admire_bridge.report.genes.expression_page import twilight_report
from admire_bridge.report.page import parts
from admire_bridge.report.page.writing import report_files

REPORTS = {
    ab.CnvResult: cnv_report,
    ab.TwilightResult: twilight_report,
    ab.DosageResult: dosage_report,
}
SAVED = Path(__file__).parents[1] / "saved/format-1"
FEW_MB = 6e6


@pytest.fixture(scope="module", params=PROGRAMS)
def page(request, need, tmp_path_factory):
    programs = PROGRAMS[request.param]
    need(all(map(shutil.which, programs)), f"needs {' and '.join(programs)} on PATH")
    downloads = tmp_path_factory.mktemp("downloads")
    with started(request.param, downloads) as browser:
        page = Page(browser, downloads)
        page.resize(LAPTOP)
        yield page


@pytest.fixture(scope="module")
def file_of(tmp_path_factory):
    @cache
    def file_of(result):
        file = tmp_path_factory.mktemp("page") / "report.html"
        report_files(REPORTS[type(result)](result), result.record, "pdf")["report.html"](file)
        assert file.stat().st_size < FEW_MB
        return file

    return file_of


@pytest.fixture
def visit(page, file_of):
    """Opens a result's page. Afterwards, it must have had no error and asked for nothing."""
    yield lambda result, address="": page.open(file_of(result), address)
    assert page.run("return faults") == []
    asked = page.run("return performance.getEntriesByType('resource').map(own => own.name)")
    assert [address for address in asked if not address.startswith("data:")] == []


@pytest.fixture(scope="module")
def hnsc(shared):
    folder = shared / "data/cohorts/tcga_hg19"
    sheet = folder / "clinical.tsv.gz"
    return ab.admire(
        folder / "hnsc.seg.gz", genome="hg19", sample_sheet=sheet, group="sex", resamples=10
    )


@pytest.fixture(scope="module")
def leukaemia(shared):
    folder = shared / "data/expression/all_bcrabl"
    sheet = folder / "samples.tsv"
    return ab.twilight(folder / "expression.tsv.gz", "class", sample_sheet=sheet, permutations=100)


@pytest.fixture(scope="module")
def dosage(planted):
    copies = planted.gene_values
    noise = np.random.default_rng(0).normal(8, 0.3, copies.shape)
    matrix = pd.DataFrame(noise, copies.index, copies.columns)
    matrix.loc[["NEAR", "FAR"]] += 3 * copies.loc[["NEAR", "FAR"]]
    return ab.dosage_test(planted, matrix)


def is_rounding_of(text, number):
    """Whether a number on the page is the table's, to its last digit."""
    if pd.isna(number) or not text:
        return pd.isna(number) and not text
    digits = Decimal(text.replace(",", "").replace("∞", "Infinity").rstrip("%"))
    exact = Decimal(float(number)) * (100 if text.endswith("%") else 1)
    half = Decimal("0.5000001").scaleb(digits.as_tuple().exponent if digits.is_finite() else 0)
    is_exact = digits == exact
    return is_exact or (abs(digits - exact) <= half and (digits != 0 or text.endswith("%")))


def assert_shows(table, frame):
    columns = table.columns
    numeric = [name for name in frame.select_dtypes("number") if name in columns]
    assert numeric
    for name in numeric:
        pairs = zip(columns[name], frame[name].head(len(columns[name])), strict=True)
        assert [pair for pair in pairs if not is_rounding_of(*pair)] == [], name


def as_frame(content):
    return pd.read_csv(io.BytesIO(content), sep="\t", float_precision="round_trip")


def target_near(result, chrom, position):
    targets = result.to_frame("targets").query("chrom == @chrom")
    return targets[(targets["summit"] - position).abs() < 1e6].iloc[0]


def dots_of(page):
    path = page.find("path.values").get_attribute("d")
    return np.array(re.findall(r"M(\d+) (\d+)", path), float)


def is_in_view(page, selector):
    script = """return [...document.querySelectorAll(arguments[0])]
        .map(element => element.getBoundingClientRect())
        .map(box => box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth)"""
    return set(page.run(script, selector)) == {True}


def test_the_first_screen_has_the_cohort_its_strongest_targets_and_the_genome(visit, hnsc):
    page, targets = visit(hnsc), hnsc.to_frame("targets")
    assert page.text("h1 a") == page.browser.title == "hnsc.seg.gz"
    assert page.text(".summary").startswith(
        f"{len(targets)} targets in 524 samples of 522 patients"
    )
    assert is_in_view(page, ".strongest tr, figure svg")
    for place, direction in enumerate(["gain", "loss"], 1):
        cells = np.reshape(page.texts(f".strongest > :nth-child({place}) td"), (-1, 3))
        own = targets[targets["direction"] == direction].head(len(cells))
        assert len(cells) >= 10
        for (gene, share, q), target in zip(cells, own.itertuples(), strict=True):
            assert gene.split()[0] in (target.gene, target.band)
            assert gene.endswith(f" +{target.n_genes - 1}") == (target.n_genes > 1)
            assert is_rounding_of(share, target.frequency) and is_rounding_of(q, target.q_value)
    assert {"CDKN2A", "EGFR"} <= set(page.texts("svg a"))

    target = targets.query("gene == 'CDKN2A'").iloc[0]
    page.point(page.find(f'svg a[href="#{target.target}"] text')).click().perform()
    assert page.wait_for(target.target).browser.title == "CDKN2A loss · hnsc.seg.gz"
    page.browser.back()
    page.wait_for("").point(page.find("figure svg"), 30, -60).click().perform()
    page.until(lambda: page.texts("figure[data-name^=locus]"))


def test_a_target_has_its_genes_evidence_and_all_its_patients(visit, hnsc):
    target = target_near(hnsc, "11", 69_800_000)
    page = visit(hnsc, target.target)
    assert page.browser.title.startswith(f"{target.gene} gain")
    facts = page.facts()
    titles = ["q-value", "Patients", "Frequency", "Focal", "High level"]
    names = ["q_value", "n_patients", "frequency", "focal_frequency", "high_frequency"]
    assert all(is_rounding_of(facts[a], target[b]) for a, b in zip(titles, names, strict=True))
    assert page.table("_genes.tsv").whole().columns["gene"] == target.genes.split(",")
    drawn = [text.split(" (")[0] for text in page.texts("figure text")]
    assert {"CCND1", target.gene} <= set(drawn)
    assert "recurs well beyond chance" in page.text(".evidence ul:first-of-type")

    patients = as_frame(page.table("_patients.tsv").saved())
    assert len(patients) == target.n_patients
    for column, share in {"focal": "focal_frequency", "high_level": "high_frequency"}.items():
        assert patients[column].sum() == round(522 * target[share])
    single = patients[~patients["samples"].str.contains(",")]
    calls = hnsc.target_calls.loc[target.target, single["samples"]]
    assert calls.tolist() == (1 + single["high_level"]).tolist()
    assert len(page.table("target_groups.tsv").columns["group"]) == 2

    fragile = hnsc.to_frame("targets").query("flag == 'fragile site'")["target"].iloc[0]
    assert "fragile sites break" in page.go(fragile).text(".evidence ul:last-of-type")


def test_every_number_in_the_tables_is_that_of_the_files(visit, hnsc):
    page = visit(hnsc)
    for section, file, frame, order in [
        ("targets", "targets.tsv", hnsc.to_frame("targets"), "q_value"),
        ("events", "events.tsv", hnsc.to_frame(), "q_value"),
        ("artefacts", "artefacts.tsv", hnsc.to_frame("artefacts"), []),
        ("arms", "arms.tsv", hnsc.arms, []),
        ("samples", "samples.tsv", hnsc.samples, []),
        ("associations", "target_groups.tsv", hnsc.target_groups, "p_value"),
        ("associations", "cooccurrence.tsv", hnsc.cooccurrence, "p_value"),
    ]:
        table, frame = page.go(f"/{section}").table(file), frame.sort_values(order, kind="stable")
        assert_shows(table, frame)
        numbers = frame.select_dtypes("number").astype(float)
        np.testing.assert_array_equal(as_frame(table.saved())[numbers.columns], numbers)


def test_any_gene_band_position_or_sample_can_be_looked_up(visit, hnsc):
    page, genes = visit(hnsc), hnsc.genes
    for gene in "rb1", "CSMD1", "TP53":
        values = (
            values_by_gene(genes[genes["gene"] == gene.upper()], hnsc.cohort).to_frame().iloc[0]
        )
        assert page.look_up(gene).text("h2").startswith(gene.upper())
        saved = as_frame(page.table("_values.tsv").saved()).set_index("sample")["log2_ratio"]
        assert saved.to_dict() == values.dropna().to_dict()
        assert page.facts()["log2 ratio below -0.1"].startswith(f"{(values < -0.1).sum()} (")
    assert "no target" in page.look_up("TTN").text(".standing")

    near = target_near(hnsc, "11", 69_800_000).target
    for place in "11q13.3", "chr11:69,456,000", "11:69.4-70.1Mb":
        assert near in page.look_up(place).table("targets.tsv").columns["target"]

    calls = hnsc.target_calls["TCGA-BA-4074-01"]
    for name in "TCGA-BA-4074-01", "tcga-ba-4074":
        assert page.look_up(name).text("h2") == "TCGA-BA-4074-01 sample"
    assert page.table("_targets.tsv").whole().columns["target"] == list(calls.index[calls > 0])

    for name in "CDKN2", "chr11:999999999", "chr99":
        assert page.look_up(name).text("h2") == "Unknown name"
        assert page.texts("main figure, main table") == []
    assert "CDKN2A" in page.go("CDKN2").texts("main a")


def test_a_search_finds_words_whole_and_places_by_overlap(visit, hnsc):
    events, table = hnsc.to_frame(), visit(hnsc, "/events").table("events.tsv")

    def found(query):
        return set(table.search(query).whole().columns["event"])

    def over(place):
        reaches = (events["start"] <= place.end) & (events["end"] >= place.start)
        return set(events["event"][reaches & (events["chrom"] == place.chrom)])

    assert found("11q13.3") == over(hnsc.bands.set_index("band").loc["11q13.3"])
    assert found("focal GAIN") == set(events.query("extent == 'focal' & direction == 'gain'").event)
    listing = events["event"][events["genes"].str.contains("(?:^|,)RB1(?:,|$)", na=False)]
    assert found("RB1") == over(hnsc.genes.set_index("gene").loc["RB1"]) | set(listing)
    assert "See the values at RB1" in table.status
    assert found("(.*") == set()
    assert "unknown name" in table.status

    for sign in 1, -1:
        counts = table.search("focal gain").sort("n_samples").whole().columns["n_samples"]
        assert counts == sorted(counts, key=lambda text: sign * int(text))
    assert as_frame(table.saved())["n_samples"].astype(str).tolist() == counts
    for _ in "up", "down":
        assert table.search("9p21.3").sort("stability").columns["stability"][-1] == ""


def test_the_readout_belongs_to_its_picture(visit, planted, target_at):
    page = visit(planted, target_at("3"))
    carriers = page.find("image.samples")
    page.point(carriers, 0, 2 - int(carriers.rect["height"]) // 2)
    name, value = page.text(".readout").split(": log2 ratio ")
    assert float(value) == pytest.approx(planted.gene_values.loc["FAR", name], abs=0.01)
    assert name == planted.gene_values.loc["FAR"].idxmin()
    event = planted.to_frame("targets").set_index("target").loc[target_at("1"), "event"]
    assert f"{name}: log2 ratio {value}" not in page.go(event).text("main")
    parent = planted.to_frame().set_index("event").loc[event, "parent"]
    page.point(page.find(f'svg a[href="#{parent}"] rect')).click().perform()
    assert page.wait_for(parent).text("h2") == f"{parent} broad gain"


def test_the_keyboard_and_back(visit, hnsc):
    page = visit(hnsc, "/targets")
    table = page.table("targets.tsv").search("target")
    page.press(Keys.TAB, Keys.TAB, Keys.TAB)
    assert page.run("return document.activeElement.textContent") == "Show more rows"
    page.type("main input", "target")
    chosen = table.columns["target"][39]
    page.press(Keys.TAB, Keys.TAB, *[Keys.DOWN] * 40, Keys.ENTER)
    assert is_in_view(page.wait_for(chosen), "h2")
    assert page.run("return document.activeElement.tagName") == "H2"

    page.browser.back()
    assert (
        page.wait_for("/targets").run("return document.querySelector('main input').value")
        == "target"
    )
    assert page.run("return document.activeElement.textContent") == chosen
    assert is_in_view(page, "tbody tr:nth-child(40) td:first-child")
    page.click("tbody tr:nth-child(45) td.chance")
    assert is_in_view(page.wait_for(page.run("return location.hash")[1:]), "h2")
    assert page.texts("figure")


def test_print_has_all_rows_or_says_so(visit, hnsc):
    def printed():
        pages = PdfReader(io.BytesIO(base64.b64decode(page.browser.print_page()))).pages
        return " ".join(own.extract_text() for own in pages)

    page = visit(hnsc, "/targets")
    assert set(re.findall(r"target_\d+", printed())) == set(hnsc.to_frame("targets")["target"])
    assert "the first 50 are shown" in page.table("targets.tsv").status
    page.go("/associations").run("dispatchEvent(new Event('beforeprint'))")
    assert "the first 2,000 are shown" in page.table("cooccurrence.tsv").status


def test_pictures_can_be_saved(visit, planted, target_at):
    page = visit(planted)
    for address in target_at("1"), "/oncoprint":
        picture = ET.fromstring(page.go(address).saved("Save SVG"))
        assert "<i>$x^$</i>" in [own.text for own in picture.findall(".//{*}text")]
        bitmap = PIL.Image.open(io.BytesIO(page.saved("Save PNG"))).convert("RGB")
        red, _, blue = np.array(bitmap, int).transpose(2, 0, 1)
        assert bitmap.width == 2400 and (red - blue > 60).mean() > 0.02


def test_no_view_is_wider_than_a_telephone(visit, page, hnsc, leukaemia, dosage):
    sections = ["/targets", "/oncoprint", "/associations", "/arms", "/samples", "/input"]
    page.resize(TELEPHONE)
    try:
        for result, addresses in [
            (hnsc, ["", "target_1", "gain_1", "MYC", "TCGA-BA-4074-01", *sections]),
            (leukaemia, ["", "/plots", leukaemia.genes["gene"][0]]),
            (dosage, ["", "/plots", "NEAR"]),
        ]:
            visit(result)
            for address in addresses:
                assert page.go(address).run("return document.documentElement.scrollWidth") <= 390
                assert page.text("h2") != "Unknown name"
    finally:
        page.resize(LAPTOP)


def test_names_from_the_input_stay_text(visit, planted, target_at, odd_names):
    page = visit(planted, "/samples")
    table = page.table("samples.tsv").whole()
    names = list(planted.cohort.samples)
    assert table.columns["sample"] == names and set(odd_names) < set(names)
    assert as_frame(table.saved())["sample"].tolist() == [re.sub("^=", "'=", own) for own in names]
    for name in odd_names:
        page.go("/samples").click(f"tbody tr:nth-child({names.index(name) + 1}) a")
        assert page.wait_for(f"sample={name}").browser.title.startswith(name)
    assert set(odd_names) <= set(page.go(target_at("1")).table("_patients.tsv").columns["patient"])
    assert "<u>genes.bed" in page.go("/input").text("main")
    for address in (
        "",
        "/oncoprint",
        "/associations",
        "/samples",
        target_at("1"),
        f"{odd_names[0]}?",
    ):
        assert page.go(address).texts("b, i, u, s, img") == []


def test_no_target_is_explained(visit, quiet):
    page = visit(quiet)
    assert "No target was found in 8 samples of 8 patients, at FDR 1e-06" in page.text(".summary")
    assert len(page.texts("figure svg")) == 1
    for address in "/targets", "/events", "/artefacts":
        assert page.go(address).text("[role=status]") == "None."
    assert page.look_up("2:5000000").facts()["Samples measured"] == "8"


@pytest.fixture(scope="module")
def ten_thousand():
    rng = np.random.default_rng(0)
    cuts = np.sort(rng.integers(1, 992, (40_000, 8))) + np.arange(8)
    cuts[:2000:4] = rng.integers(-4, 5, (500, 8)) + np.array([10, 20, 40, 41, 60, 70, 80, 90]) * 10
    values = rng.normal(0, 0.1, (40_000, 9))
    values[:2000:4, 3] += 1
    segments = {
        "sample": np.repeat([f"s{number}" for number in range(10_000)], 36),
        "chrom": np.tile(np.repeat(["1", "2", "3", "4"], 9), 10_000),
        "start": np.pad(cuts, ((0, 0), (1, 0))).ravel() * 100_000 + 1,
        "end": np.pad(cuts, ((0, 0), (0, 1)), constant_values=1000).ravel() * 100_000,
        "log2": values.ravel(),
    }
    markers = Toy(1).markers
    return ab.admire(pd.DataFrame(segments), markers=markers, resamples=0, merge_replicates=False)


def test_ten_thousand_samples(visit, ten_thousand):
    target = target_near(ten_thousand, "1", 40_500_000)
    page = visit(ten_thousand, target.target)
    assert len(as_frame(page.table("_patients.tsv").saved())) == target.n_patients > 500
    assert re.search(r"profiles of [\d,]+ of 10,000 samples", page.text("figcaption"))
    assert page.go("/samples").table("samples.tsv").search("s9999").columns["sample"] == ["s9999"]
    notes = [page.go(f"s{number}").text("main") for number in range(12)]
    assert 0 < sum("Its profile is not on this page" in note for note in notes) < 12


def test_a_large_matrix_is_binned_and_says_so(visit, monkeypatch):
    monkeypatch.setattr(page_cohort, "MOST_RUNS", 1000)
    monkeypatch.setattr(page_cohort, "MOST_BINS", 400)
    result = ab.admire(Toy(12).add(2, 10, 15, -1, range(6)).matrix(noise=0.1), resamples=0)
    page = visit(result, "2:11-14Mb")
    assert "the values are approximate" in page.text("main")
    saved = as_frame(page.table("_values.tsv").saved()).set_index("sample")["log2_ratio"]
    exact = result.cohort.profiles.rows[:, 1110:1140].mean(axis=1)
    np.testing.assert_allclose(saved[list(result.cohort.samples)], exact, atol=0.06)


def test_loh_is_called_so(visit, planted):
    record = planted.record | {"options": planted.record["options"] | {"signal": "loh"}}
    page = visit(ab.CnvResult(record, planted.tables))
    assert "Strongest LOH" in page.texts("h3")
    page.click(".strongest > :last-child a")
    assert re.match("(FAR|NEAR) LOH", page.until(lambda: page.text("h2")))
    assert "log2" not in page.text("main")


def test_a_further_table_and_column_show(visit, planted):
    tables = planted.tables | {"new.tsv": pd.DataFrame({"target": ["target_1"], "size": [0.25]})}
    tables["targets.tsv"] = tables["targets.tsv"].assign(loh_frequency=0.5)
    page = visit(ab.CnvResult(planted.record, tables), "target_1")
    assert page.facts()["Loh frequency"] == "50.0%"
    assert page.table("new.tsv").columns["size"] == ["0.25"]


def test_results_of_format_1(visit):
    for kind in "cnv", "twilight", "dosage":
        page = visit(ab.load(SAVED / kind))
        for address in page.run("return [...document.querySelectorAll('nav a')].map(a => a.hash)"):
            assert page.go(address[1:]).texts("main table, main svg, main dl")
        page.go("").click("tbody a")
        assert page.until(page.facts)["q-value"]


def test_genes_are_filtered_marked_and_accounted_for(visit, leukaemia, shared):
    page, genes = visit(leukaemia), leukaemia.genes.sort_values("p_value", kind="stable")
    table, found = page.table("genes.tsv"), genes.query("q_value <= 0.05")
    assert "class" in page.text("h1") and leukaemia.case in page.text("h1")
    assert f"Of 12,625 genes tested, {len(found):,} have q ≤ 0.05" in page.text(".summary")
    assert f"about {round(12_625 * (1 - leukaemia.pi0)):,} are estimated" in page.text(".summary")
    assert_shows(table, genes)

    page.find("label:nth-of-type(1) input").send_keys(".1")
    page.find("label:nth-of-type(2) input").send_keys(".5")
    kept = genes.query("q_value <= 0.1 and abs(log_fold_change) >= 0.5")
    assert as_frame(table.saved())["gene"].tolist() == kept["gene"].tolist() != []
    assert page.text("figcaption").startswith(f"{(kept['log_fold_change'] > 0).sum()} genes are up")

    strong, weak = kept["gene"].iloc[20], genes["gene"].iloc[5000]
    assert table.search(f"{strong}, {weak}").columns["gene"] == [strong]
    assert set(page.texts("svg a")) == {strong, weak}
    table.search(genes["gene"].iloc[0])
    page.point(page.find("path.marked")).click().perform()
    assert is_rounding_of(page.until(page.facts)["q-value"], genes["q_value"].iloc[0])

    matrix = pd.read_csv(
        shared / "data/expression/all_bcrabl/expression.tsv.gz", sep="\t", index_col=0
    )
    for gene in weak, strong:
        drawn, values = dots_of(page.look_up(gene)), matrix.loc[gene]
        assert np.corrcoef(drawn[:40, 1], values[:40])[0, 1] < -0.999

    captions = page.go("/plots").texts("figcaption")
    assert len(captions) == len(leukaemia.plots) - 1
    assert captions[0].startswith(f"{genes['candidate'].sum():,} genes score")
    assert all(re.search(r"\d", caption) for caption in captions)


def test_a_long_table_of_genes_says_what_it_lacks(visit, odd_names, monkeypatch):
    monkeypatch.setattr(parts, "MOST_ROWS", 450)
    p = pd.Series(np.random.default_rng(0).beta(0.5, 1, 500)).sort_values()
    page = visit(ab.sep(p.set_axis([*odd_names, *map("g{}".format, range(495))])))
    table = page.table("genes.tsv").whole()
    assert list(table.columns) == ["gene", "q_value", "p_value", "local_fdr"]
    assert table.status == "450 rows. Another 50 are only in genes.tsv."
    assert table.search("</script>").columns["gene"] == odd_names[:1]


def test_dosage_shows_the_strongest_genes_and_each_ones_values(visit, dosage):
    page, genes = visit(dosage), dosage.genes
    assert "evidence, not proof" in page.text(".summary")
    assert_shows(page.table("dosage.tsv"), genes)
    assert set(genes["gene"][:2]) == {"NEAR", "FAR"}
    titles = [
        text for text in page.go("/plots").texts(".wide text") if re.search(r" in \w+_", text)
    ]
    assert [title.split()[0] for title in titles] == genes["gene"][:6].tolist()

    assert_shows(page.go("/targets").table("dosage_targets.tsv"), dosage.targets)
    leaders = dosage.targets.query("rank == 1 and responsive")["gene"].tolist()
    assert page.go("").texts(".leaders a") == leaders != []

    drawn, points = dots_of(page.look_up("near")), dosage.points("NEAR")
    assert set(page.table("dosage_targets.tsv").columns["gene"]) == {"NEAR", "FAR"}
    assert np.corrcoef(drawn[:, 0], points["copy_number"])[0, 1] > 0.999
    assert np.corrcoef(drawn[:, 1], points["expression"])[0, 1] < -0.999
