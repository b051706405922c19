"""Genes and bands in every format, and those that contradict the cohort."""

import gzip
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from cohorts import markers_at
from scipy.io import savemat

import admire_bridge as ab
from admire_bridge.cnv.annotate.reference import reference_for
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.genome import builds
from admire_bridge.genome.annotation import shipped
from admire_bridge.interop.ranges import to_ranges
from admire_bridge.runtime.audit import Audit

MARKERS = markers_at([1, 9000], [1, 9000])
GENES = [["A1", "1", 101, 500], ["B-2", "2", 1, 70]]
ID = "ENSG00000000001"

FILES = {
    "gencode.gtf": f"""\
##provider: GENCODE
chr1	H	gene	101	500	.	+	.	gene_id "{ID}.5"; gene_type "x"; gene_name "A1";
chr1	H	exon	101	200	.	+	.	gene_id "{ID}.5"; gene_name "A1"; exon_number 1;
chr2	H	gene	1	70	.	-	.	gene_id "b"; havana_gene "other"; gene_name "B-2";
chrM	H	gene	1	70	.	-	.	gene_id "c"; gene_name "MT-1";
""",
    "ucsc.GTF": """\
chr1	refGene	exon	401	500	.	+	.	gene_id "A1"; transcript_id "NM_1";
chr1	refGene	exon	101	200	.	+	.	gene_id "A1"; transcript_id "NM_1";
chr2	refGene	exon	1	70	.	+	.	gene_id "B-2"; transcript_id "NM_2";
""",
    "ensembl.gff3": f"""\
##gff-version 3
1	GRCh	chromosome	1	9000	.	.	.	ID=chromosome:1
1	ensembl	gene	101	500	.	+	.	ID=gene:{ID};Name=A1;description=a "gene"%3B one
1	ensembl	mRNA	101	500	.	+	.	ID=transcript:T1;Parent=gene:{ID};Name=A1-201
###

2	ensembl	ncRNA_gene	1	70	.	+	.	ID=gene:b;Name=B%2D2
##FASTA
>1
ACGT
""",
    "refseq.gff": """\
NC_000001.11	R	gene	101	500	.	+	.	ID=gene-A1;Dbxref=GeneID:11,HGNC:HGNC:5;Name=A1
NC_000002.12	R	pseudogene	1	70	.	+	.	ID=gene-B;Dbxref=GeneID:22;Name=B-2
""",
    "genes.bed": "track name=genes\nchr2\t0\t70\tB-2\t0\t+\nchr1\t100\t500\tA1\t0\t-\n",
    "exons.bed": "1\t100\t200\tA1\n1\t400\t500\tA1\n2\t0\t70\tB-2\n",
    "table.csv": "Gene Symbol;Chr;Start;End\nA1;1;101;500\nB-2;2;1;70\n",
    "refgene.txt": "#name\tchrom\ttxStart\ttxEnd\tname2\nN1\tchr1\t100\t500\tA1\n"
    "N2\tchr2\t0\t70\tB-2\n",
}


def reference(markers=MARKERS, build=None, **options):
    audit = Audit(understood={"genome": build} if build else {})
    return reference_for(markers, CnvOptions(**options), audit), audit


def genes_of(annotation):
    genes = reference(annotation=annotation)[0].genes
    return genes[["gene", "chrom", "start", "end"]].to_numpy().tolist()


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_genes(name, tmp_path):
    (tmp_path / name).write_text(FILES[name])
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(FILES[name].replace("\n", "\r\n").encode()))
    assert genes_of(tmp_path / name) == genes_of(tmp_path / f"{name}.gz") == GENES


def test_ids_are_kept_and_what_is_left_out_is_counted(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    found, audit = reference(annotation=tmp_path / "gencode.gtf")
    assert found.genes.ensembl.tolist() == [ID, ""]
    assert audit.changes["genes_elsewhere"]["examples"] == ["chrM"]
    assert [entry["file"] for entry in audit.inputs] == ["gencode.gtf"]
    assert reference(annotation=tmp_path / "refseq.gff")[0].genes.entrez.tolist() == ["11", "22"]


def test_entrez_ids_that_were_saved_as_numbers():
    ids = ["7157.0", "1,956", "100 128 731", "NA"]
    frame = pd.DataFrame({"gene": [*"ABCD"], "entrez": ids, "chrom": 1, "start": 1, "end": 9})
    assert reference(annotation=frame)[0].genes.entrez.tolist() == ["7157", "1956", "100128731", ""]


def test_frames_and_ranges(tmp_path):
    import pyranges

    frame = pd.DataFrame(GENES, columns=["gene", "chrom", "start", "end"])
    assert genes_of(frame) == genes_of(to_ranges(frame)) == GENES
    assert genes_of(frame.set_index("gene").rename_axis(None)) == GENES
    (tmp_path / "genes.gtf").write_text(FILES["gencode.gtf"])
    assert genes_of(pyranges.read_gtf(str(tmp_path / "genes.gtf"))) == GENES


def test_gistic_reference_file_brings_its_bands(tmp_path):
    def struct(fields, *rows):
        return np.array(list(rows), [(field, object) for field in fields.split()])

    rg = struct(
        "symb locus_id chr start end", ("A1", 11, "chr1", 100, 500), ("B-2", 0, "chr2", 0, 70)
    )
    cyto = struct(
        "name chr start end stain",
        ("1p1", "chr1", 0, 4000, "gneg"),
        ("1q1", "chr1", 4000, 9000, "acen"),
    )
    savemat(tmp_path / "hg.mat", {"rg": rg, "cyto": cyto})
    found, _ = reference(annotation=tmp_path / "hg.mat")
    assert genes_of(tmp_path / "hg.mat") == GENES
    assert found.genes.entrez.tolist() == ["11", ""]
    assert found.bands.iloc[1].tolist() == ["1q1", "1q", "1", 4001, 9000, "acen"]


@pytest.mark.parametrize("prefix", ["", "1", "chr1"])
def test_band_tables(prefix, tmp_path):
    path = tmp_path / "cytoBand.txt"
    path.write_text(f"chr1\t4000\t9000\t{prefix}q11\tacen\nchr1\t0\t4000\t{prefix}p11\tgneg\n")
    assert reference(bands=path)[0].bands.to_numpy().tolist() == [
        ["1p11", "1p", "1", 1, 4000, "gneg"],
        ["1q11", "1q", "1", 4001, 9000, "acen"],
    ]


def test_a_name_goes_to_one_locus():
    rows = [
        ("A", "1", 1, 50, ""),
        ("A", "2", 1, 90, ""),
        ("U", "1", 5, 90, ID),
        ("U", "2", 5, 9, ID + "2"),
    ]
    frame = pd.DataFrame(rows, columns=["gene", "chrom", "start", "end", "ensembl"])
    found, audit = reference(annotation=frame)
    assert found.genes[["gene", "chrom"]].to_numpy().tolist() == [
        ["U", "1"],
        ["A", "2"],
        [ID + "2", "2"],
    ]
    assert audit.changes["further_gene_loci"]["examples"] == ["A"]


def markers_of(build):
    sizes = builds.sizes(build)
    names = [name for name in sizes if name.isdigit()]
    return replace(markers_at(*([1, sizes[n] - 10**5] for n in names)), chromosomes=tuple(names))


@pytest.mark.parametrize("kind", ["genes", "bands"])
@pytest.mark.parametrize(
    ("cohort", "other"), [("hg19", "hg38"), ("hg38", "hg19"), ("mm10", "hg38")]
)
def test_annotation_of_another_build_is_refused(cohort, other, kind):
    given = {"annotation" if kind == "genes" else "bands": shipped(other, kind)}
    with pytest.raises(ab.InputError, match=f"within the chromosomes of {cohort}.*fit.*{other}"):
        reference(markers_of(cohort), cohort, **given)
    with pytest.raises(ab.InputError, match=f"fit.*{other}.*cohort fit.*{cohort}"):
        reference(markers_of(cohort), **given)
    assert len(getattr(reference(markers_of(other), other, **given)[0], kind)) > 700


def test_a_build_that_was_not_given_is_said():
    assert "confirm it with --genome" in reference(markers_of("hg19"), "hg19")[1].lines()[-1]


@pytest.mark.parametrize(
    ("option", "name", "text", "message"),
    [
        ("annotation", "a.bed", "scaffold_1\t0\t9\tA\n", "none of the cohort's chromosomes"),
        ("annotation", "a.bed", "1\t0\t9\n", "must name its genes"),
        ("annotation", "a.bed", "1\t90\t9\tA\n", "an end that is not before it"),
        ("annotation", "a.tsv", "gene\tscore\nA\t1\n", "chromosome, start and end"),
        ("annotation", "a.gtf", "1\t0\t9\tA\n", "nine columns"),
        ("annotation", "a.gtf", "# nothing\n", "nine columns"),
        ("annotation", "a.gtf", '1\ts\tgene\tx\t9\t.\t+\t.\tgene_id "A";\n', "must hold numbers"),
        ("annotation", "a.mat", "text" * 50, "GISTIC reference file"),
        ("bands", "b.txt", "1\t0\t9000\n", "must name its bands"),
        ("bands", "b.txt", "1\t0\t5000\tp1\n1\t4000\t9000\tq1\n", "must not overlap"),
        ("bands", "b.txt", "1\t0\t5000\tp1\n", "must reach as far"),
    ],
)
def test_faults_are_named(option, name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(ab.InputError, match=message):
        reference(**{option: tmp_path / name})
