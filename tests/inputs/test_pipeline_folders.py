"""Each caller's whole output gives what its one best file for each sample gives."""

import numpy as np
import pandas as pd
import pytest
from inputs.cohorts import (
    MARKERS,
    VCF_WRITERS,
    WRITERS,
    assert_same,
    cohort_of,
    copies_by_bin,
    counts,
    plain,
    segments_of,
    write_as,
)

import admire_bridge as ab

pytestmark = pytest.mark.filterwarnings("error")

N = 4
SEGMENTS, DECOY = (segments_of(copies_by_bin(N, seed)) for seed in (0, 1))
PROBES = "Chromosome\tPosition\t{}\tBAF\n1\t5\t0.1\t0.5\n1\t9\t0.2\t0.5\n"
GENES = "chromosome\tstart\tend\tgene\tcopy_number\n1\t5\t9000\tA\t2\n"
SMALL_VARIANTS = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
# Beside the best file: a caller whose layout the sibling has, with other values, or else its text.
SIBLINGS = {
    "cnvkit": {
        **dict.fromkeys(("{}.call.cns", "{}.somatic.call.cns", "{}.bintest.cns"), "cnvkit"),
        **dict.fromkeys(("bins/{}.cnr", "{}.genemetrics.tsv"), "cnvkit"),
        "{}.filtered.cns": "chromosome\tstart\tend\tgene\tlog2\tcn\n1\t0\t9000\t-\t1\t4\n",
        "exported.seg": "dnacopy",
        "call_{}.vcf": SMALL_VARIANTS.replace("INFO", "INFO\tFORMAT\tx{}")
        + "1\t1\t.\tN\t<DUP>\t.\t.\tEND=90000;FOLD_CHANGE_LOG=0.5\tGT\t0/1\n",
        "targets.bed": "1\t0\t9000\t0.5\n",
    },
    "gatk": {"{}.cr.seg": "gatk", "{}.cr.igv.seg": "dnacopy", "{}.af.igv.seg": "dnacopy"},
    "ichorcna": {
        "{}.seg": "dnacopy",
        "{}.cna.seg": PROBES,
        "{}.params.txt": "Sample\tTumor Fraction\tPloidy\n{}\t0.65\t2\n\n\nPloidy:\t2\n",
    },
    "sequenza": {
        "{}_mutations.txt": PROBES,
        "{}_alternative_solutions.txt": "cellularity\tploidy\tSLPP\n0.65\t2\t0.9\n0.3\t4\t0.1\n",
    },
    "facets": {
        "{}_hisens_diplogR.adjusted.seg": "dnacopy",
        "{}.gene_level.txt": GENES,
        "{}.summary.txt": "Parameter\tValue\npurity\t0.65\nploidy\t2\n",
    },
    "purple": {
        "{}.purple.cnv.gene.tsv": GENES,
        "{}.purple.segment.tsv": "purple",
        "{}.purple.somatic.vcf": SMALL_VARIANTS,
        "cobalt/{}.cobalt.ratio.tsv": PROBES,
        "{}.purple.purity.tsv": "purity\tploidy\n0.65\t3\n",
    },
    "qdnaseq": {"bins.igv": PROBES},
    "freec-ratio": {
        "{}.bam_CNVs": "freec",
        "{}_ratio.BedGraph": "1 1 9000 2.5\n",
        "{}.bam_normal_ratio.txt": "freec-ratio",
        "{}.bam_info.txt": "Program_Version\tv11.6\nOutput_Ploidy\t2\nSample_Purity\t0.65\n",
    },
    "freec": {"{}.bam_normal_CNVs": "freec", "{}.bam_CNVs.p.value.txt": "freec"},
    "battenberg": {
        "{}_subclones_1.txt": "battenberg",
        "{}_mutantLogR.tab": PROBES,
        "{}_cellularity_ploidy.txt": "cellularity\tploidy\tpsi\n0.65\t2\t2\n",
    },
    "battenberg-clones": {
        "{}_copynumber_1.txt": "battenberg",
        "{}_chrX_copynumber.txt": "chrom\tstartpos\tendpos\tLogR\nX\t1\t9000\t0.5\n",
        "{}_purity_ploidy.txt": "purity\tploidy\tpsi\n0.65\t2\t2\n",
    },
    "ascat": {
        "{}.segments_raw.txt": "ascat",
        "{}.tumour_tumourLogR.txt": PROBES,
        "{}.purityploidy.txt": "AberrantCellFraction\tPloidy\n0.65\t2\n",
    },
    "ascatngs": {
        "{}.copynumber.txt": PROBES,
        "{}.samplestatistics.txt": "NormalContamination 0.35\nPloidy 2\nrho 0.65\n",
    },
    "absolute": {
        "{}_ABS_MAF.txt": "sample\tChromosome\tStart\tEnd\tscore\n{}\t1\t5\t5\t0.5\n",
        "all.me.ABSOLUTE.table.txt": "sample\tpurity\tploidy\nT\t0.1\t4\n"
        + "".join(f"S{n}\t0.65\t2\n" for n in range(N)),
    },
    "titancna": {
        "titanCNA_ploidy2/{}_cluster1.segs.txt": "titancna",
        "titanCNA_ploidy3/{}_cluster2.segs.txt": "titancna",
        "optimalClusterSolution/{}_cluster2.seg": "dnacopy",
        "optimalClusterSolution/{}_cluster2.titan.txt": PROBES,
    },
    "wisecondorx": {
        **dict.fromkeys(("{}_bins.bed", "{}_aberrations.bed"), "wisecondorx"),
        "{}_statistics.txt": "chr\tratio.mean\tratio.median\tzscore\n1\t0.1\t0.1\t2\n",
    },
    "dragen": {"{}.sv.vcf": SMALL_VARIANTS, "{}.tn.tsv": PROBES, "{}.seg": "dnacopy"},
    "canvas": {"{}/small.vcf": SMALL_VARIANTS, "{}/CNV.CoverageAndVariantFrequency.txt": PROBES},
    "gdc": {"{}b/x.grch38.seg.v2.txt": "gdc", "{}c/y.gene_level_copy_number.v36.tsv": GENES},
    "depmap": {"{}/OmicsAbsoluteCNSegmentsProfile.csv": "depmap"},
}
BEST = {"ascat": "{}.segments.txt"}
WITH_PURITY = {
    *("ichorcna", "sequenza", "facets", "purple", "freec-ratio", "battenberg", "ascat"),
    *("battenberg-clones", "ascatngs", "absolute", "dragen", "canvas"),
}


@pytest.mark.parametrize("caller", WRITERS | VCF_WRITERS)
def test_a_whole_folder_gives_its_best_files(tmp_path, caller):
    write_as(caller, SEGMENTS, tmp_path, BEST.get(caller))
    best = [path for path in tmp_path.rglob("*") if path.is_file()]
    alone, _ = cohort_of(best, markers=MARKERS)
    (tmp_path / "MANIFEST.txt").write_text("id\tsize\nS1\t5\n")
    for name, content in SIBLINGS.get(caller, {}).items():
        if content in WRITERS:
            write_as(content, DECOY, tmp_path, name)
            continue
        for sample in alone.samples:
            path = tmp_path / name.replace("{}", sample)
            path.parent.mkdir(exist_ok=True)
            path.write_text(content.replace("{}", sample))
    whole, audit = cohort_of(tmp_path, markers=MARKERS)
    assert_same(whole, alone)
    assert_same(whole, cohort_of(plain(N), markers=MARKERS)[0])
    found = counts(audit)
    n_files = sum(path.is_file() for path in tmp_path.rglob("*"))
    assert found["other_files"] + found.get("matched_normals", 0) == n_files - N
    purity = ab.check(tmp_path).samples["purity"]
    np.testing.assert_array_equal(purity, [0.65 if caller in WITH_PURITY else np.nan] * N)


def test_a_pattern_that_brings_siblings_along(tmp_path):
    write_as("cnvkit", SEGMENTS, tmp_path)
    write_as("cnvkit", DECOY, tmp_path, "{}.somatic.call.cns")
    cohort, audit = cohort_of(tmp_path.glob("*.cns"))
    assert_same(cohort, cohort_of(plain(N))[0])
    assert counts(audit)["other_files"] == N


def test_the_callers_of_one_pipeline_are_not_three_cohorts(tmp_path):
    write_as("cnvkit", SEGMENTS, tmp_path, "cnvkit/{}_vs_N{}/{}.recal.cns")
    write_as("cnvkit", DECOY, tmp_path, "cnvkit/N{}/N{}.recal.cns")
    write_as("freec-ratio", DECOY, tmp_path, "controlfreec/{}_vs_N{}/{}_vs_N{}_ratio.txt")
    renamed = DECOY.assign(sample=DECOY["sample"] + "_vs_N" + DECOY["sample"])
    write_as("ascat", renamed, tmp_path, "ascat/{}/{}.segments.txt")
    cohort, audit = cohort_of(tmp_path)
    assert cohort.samples == tuple(f"S{n}.recal" for n in range(N))
    assert audit.understood["other callers"].startswith("ascat, freec,")
    assert cohort_of(tmp_path, format="ascat")[0].samples[0] == "S0_vs_NS0"
    result = ab.admire(tmp_path, normals=tmp_path, resamples=0)
    assert result.record["understood"]["normals"].startswith(f"{N},")


def test_facets_suites_tables(tmp_path):
    for sample, rows in SEGMENTS.groupby("sample"):
        for run, values in (("hisens", rows.log2 + 0.25), ("purity", 0.5)):
            table = {"ID": f"{sample}_{run}", "chrom": rows.chrom, "loc.start": rows.start}
            table |= {"loc.end": rows.end, "num.mark": rows.n_markers, "cnlr.median": values}
            pd.DataFrame(table).to_csv(tmp_path / f"{sample}_{run}.cncf.txt", sep="\t", index=False)
        (tmp_path / f"{sample}_hisens.out").write_text("# Ploidy = 2.1 \n# dipLogR = 0.25\n")
    assert_same(cohort_of(tmp_path, center="none")[0], cohort_of(plain(N), center="none")[0])


def test_a_vcf_without_reference_records_lists_alterations(tmp_path):
    write_as("dragen", SEGMENTS[SEGMENTS.copies != 2], tmp_path)
    with (tmp_path / "S0.cnv.vcf").open("a") as vcf:
        vcf.write("5\t9\tDRAGEN:GAIN:5:10-99999\tN\t<DUP>\t1\tcnvQual\tEND=99999\tCNF\t9\n")
    cohort, audit = cohort_of(tmp_path, markers=MARKERS)
    assert_same(cohort, cohort_of(plain(N), markers=MARKERS)[0])
    assert counts(audit)["filtered_records"] == 1


def test_two_kinds_of_unknown_table_are_not_twice_the_samples(tmp_path):
    for sample, rows in plain(N).groupby("sample"):
        rows = rows.drop(columns="sample")
        rows.to_csv(tmp_path / f"{sample}_profile.csv", index=False)
        rows.assign(gene="A").to_csv(tmp_path / f"{sample}_genes.csv", index=False)
    with pytest.raises(ab.InputError, match=r"S0_genes\.csv and S0_profile\.csv"):
        cohort_of(tmp_path)


def test_a_cbioportal_study(tmp_path):
    write_as("dnacopy", segments_of(copies_by_bin(8)), tmp_path / "parts")
    parts = [pd.read_csv(path, sep="\t") for path in (tmp_path / "parts").iterdir()]
    study = tmp_path / "study"
    study.mkdir()
    pd.concat(parts).to_csv(study / "data_cna_hg19.seg", sep="\t", index=False)
    (study / "data_gistic_genes_amp.txt").write_text(GENES)
    above = "#Patient Identifier\tA\tB\n#Identifier\tA\tB\n#STRING\tSTRING\tNUMBER\n#1\t1\t1\n"
    samples = "".join(f"P{n // 2}\tS{n}\taneuploid\n" for n in range(8))
    (study / "data_clinical_sample.txt").write_text(
        f"{above}PATIENT_ID\tSAMPLE_ID\tPLOIDY\n{samples}"
    )
    stages = ["I", "I", "II", "[Not Available]"]
    patients = "".join(f"P{n}\t{stage}\t5{n}\n" for n, stage in enumerate(stages))
    (study / "data_clinical_patient.txt").write_text(f"{above}PATIENT_ID\tSTAGE\tAGE\n{patients}")
    assert cohort_of(study)[0].patient_names == ("P0", "P1", "P2", "P3")
    assert len(ab.admire(study, subset=["stage=I", "stage=II"], resamples=0).samples) == 6
    groups = ab.admire(study, group="stage", resamples=0).samples["group"]
    assert groups.fillna("").tolist() == ["I"] * 4 + ["II"] * 2 + [""] * 2
