"""The genes, bands and flags of events."""

import numpy as np
import pandas as pd
import pytest
from cohorts import Toy

import admire_bridge as ab
from admire_bridge.genome.annotation import shipped
from admire_bridge.genome.receptors import receptor_loci


def test_events_list_the_genes_that_they_or_their_peaks_overlap(result, genes):
    peaks = result.tables["peaks.tsv"].set_index("event")
    for event in result.to_frame().itertuples():
        own = genes[genes.chrom == event.chrom]
        inside = set(own.gene[(own.start <= event.end) & (own.end >= event.start)])
        in_peak = set()
        if event.event in peaks.index:
            peak = peaks.loc[event.event]
            in_peak = set(own.gene[(own.start <= peak.end) & (own.end >= peak.start)])
            assert peak.n_genes == len(in_peak)
        ranked = result.event_genes.query("event == @event.event")
        assert set(ranked.gene) == inside | in_peak
        assert set(ranked.gene[ranked.in_peak]) == in_peak
        assert ranked["rank"].tolist() == list(range(1, event.n_genes + 1))
        assert ranked.in_peak.is_monotonic_decreasing
        assert not event.n_genes or event.genes.split(",") == ranked.gene.tolist()


def test_genes_are_ranked_by_the_profile(analysed, toy, event_at):
    for result in (analysed(), analysed(resamples=0), analysed(toy.matrix(0.05), markers=None)):
        event = event_at(result, "1", 50.2, "gain")
        ranked = event.genes.split(",")
        assert ranked[0] == "G1_50120"
        assert set(ranked[1:3]) == {"G1_49620", "G1_50620"}


def test_a_loss_counts_for_a_gene_that_it_covers_in_part(analysed, event_at):
    toy = Toy(40).add(2, 20, 23, -0.4, range(20)).add(2, 20.5, 20.7, -1.0, range(20))
    genes = pd.DataFrame(
        {"gene": ["LONG", "SHORT"], "chrom": 2, "start": [15e6, 22e6], "end": [21e6, 22.1e6]}
    )
    result = analysed(toy.segments(), annotation=genes, resamples=0, join=0)
    assert event_at(result, "2", 22, "loss").genes == "LONG,SHORT"


def test_bands(result, event_at):
    assert event_at(result, "1", 50.2, "gain").band == "1q11"
    assert event_at(result, "3", 80, "loss", "broad").band in ("3q11-q12", "3p11-q12")
    assert result.bands.iloc[0].tolist() == ["1p12", "1p", "1", 1, 20_000_000, "gneg"]


def test_without_annotation_the_tables_keep_their_columns(analysed, result):
    bare = analysed(annotation=None, bands=None, join=0)
    for name in ("genes", "bands", "event_genes", "gene_values", "gene_calls"):
        assert getattr(bare, name).empty
        assert getattr(bare, name).columns.equals(getattr(result, name).columns)
    assert bare.to_frame().columns.equals(result.to_frame().columns)
    assert bare.arms.arm.tolist() == ["1", "2", "3", "4"]
    assert "genes: none; give --genome or --annotation" in bare.summary()


def on_chromosomes(toy, names):
    segments = toy.segments()
    return segments.assign(chrom=segments.chrom.map(dict(zip("1234", names, strict=True))))


@pytest.mark.parametrize(("genome", "mb"), [("hg19", 55.1), ("GRCh38", 55.05)])
def test_the_genome_alone_gives_genes_and_flags(genome, mb, event_at):
    toy = Toy(40).add(1, mb - 0.3, mb + 0.4, 1.5, range(20)).add(2, 22.2, 22.6, -1, range(20))
    toy.add(3, 0, 100, -0.6, range(25))
    data = on_chromosomes(toy, ["chr7", "chr14", "chr2", "chr3"])
    result = ab.admire(data, genome=genome, join=0)
    gain = event_at(result, "chr7", mb + 0.07, "gain")
    assert gain.band == "7p11.2"
    assert pd.isna(gain.flag)
    egfr = result.event_genes.query("event == @gain.event and gene == 'EGFR'").iloc[0]
    assert (egfr.entrez, egfr.ensembl, egfr.chrom) == ("1956", "ENSG00000146648", "chr7")
    artefact = result.to_frame("artefacts").iloc[0]
    assert (artefact["chrom"], artefact["reason"]) == ("chr14", "antigen receptor")
    assert 20 <= artefact["n_patients"] < 25  # a few passengers lie there too
    kept = ab.admire(data, genome=genome, join=0, keep_artefacts=True)
    assert event_at(kept, "chr14", 22.4, "loss").flag == "TRA"
    assert pd.isna(event_at(result, "chr2", 89.2, "loss", "broad").flag)


@pytest.mark.parametrize("build", ["hg19", "hg38"])
def test_shipped_tables_agree_with_those_of_gistic(shared, build):
    def theirs(kind, names):
        path = shared / f"data/genes/{build}.{kind}.bed.gz"
        table = pd.read_csv(path, sep="\t", names=["chrom", "start", "end", *names])
        return table.assign(chrom=table.chrom.str[3:], start=table.start + 1)

    genes = shipped(build, "genes")
    assert genes.gene.is_unique
    both = genes.merge(theirs("genes", ["gene"]), on=["gene", "chrom"])
    assert len(both) > 18_000
    assert ((both.start_x <= both.end_y) & (both.end_x >= both.start_y)).mean() > 0.99
    assert (both.start_x - both.start_y).mode()[0] == 0
    bands = shipped(build, "bands").assign(band=lambda table: table.chrom + table.band)
    assert len(bands.merge(theirs("cytobands", ["band", "stain"]))) == len(bands) == 862


def test_receptor_loci_are_found_from_an_annotation():
    found = receptor_loci(None, shipped("hg19", "genes"))
    for ours, known in zip(found, receptor_loci("hg19", None), strict=True):
        assert ours[:2] == known[:2]
        assert np.abs(np.subtract(ours[2:], known[2:])).max() < 100_000
    names = ["Igkv1-1", "Igkv2-9", "Igkj1", "IGKV1OR2-108", "Traf2", "Trav1"]
    starts = np.array([100, 200, 300, 9000, 9100, 9200])
    mouse = pd.DataFrame({"gene": names, "chrom": "chr6", "start": starts, "end": starts + 50})
    assert receptor_loci("mm10", mouse) == [("IGK", "6", 100, 350)]


def test_events_that_recur_in_normals_are_flagged(analysed, event_at):
    normals = Toy(30, seed=5).add(2, 20, 21, -0.8, range(12)).add(1, 49, 52, -0.8, range(12))
    normals.add(3, 80, 81, -0.8, range(12))
    result = analysed(normals=normals.segments())
    assert event_at(result, "2", 20.5, "loss").flag == "normals"
    assert pd.isna(event_at(result, "1", 50.2, "gain").flag)
    assert pd.isna(event_at(result, "3", 80, "loss", "broad").flag)
    assert result.record["understood"]["normals"].startswith("30,")


def test_tcga_normals_are_taken_from_among_the_tumours(analysed, toy, event_at, tmp_path):
    normals = Toy(30, seed=5).add(2, 20, 21, -0.8, range(12))
    parts = [
        own.assign(sample="TCGA-AA-" + own["sample"].str[1:].str.zfill(4) + kind)
        for own, kind in ((toy.segments(), "-01"), (normals.segments(), "-10"))
    ]
    path = tmp_path / "all.seg"
    pd.concat(parts).to_csv(path, sep="\t", index=False)
    result = analysed(path, normals=path)
    assert event_at(result, "2", 20.5, "loss").flag == "normals"
    assert pd.isna(event_at(result, "1", 50.2, "gain").flag)


def test_normals_that_cannot_serve_are_refused(analysed, toy, tmp_path):
    path = tmp_path / "tumours.seg"
    toy.segments().to_csv(path, sep="\t", index=False)
    with pytest.raises(ab.InputError, match="holds the tumours too"):
        analysed(path, normals=path, keep=toy.samples[:30])
    with pytest.raises(ab.InputError, match="holds the tumours too"):
        analysed(normals=toy.segments())
    with pytest.raises(ab.InputError, match="at least 3 people"):
        analysed(normals=Toy(2).segments())
    with pytest.raises(ab.InputError, match="In --normals: There is no file"):
        analysed(normals=tmp_path / "absent.seg")
