sheet <- data.frame(sample = unique(segments$sample), site = c("a", "b"))
human <- quickAdmire(
    segments, genome = "hg19", sampleSheet = sheet, group = "site"
)

test_that("events by sample are a RangedSummarizedExperiment", {
    byEvent <- cnvByEvent(human)
    expect_s4_class(byEvent, "RangedSummarizedExperiment")
    expect_identical(unname(rowRanges(byEvent)), cnvEvents(human))
    calls <- assay(byEvent, "calls")
    expect_equal(unname(rowSums(calls)), cnvEvents(human)$n_samples)
    expect_identical(cnvCarriers(human, "gain_1"), calls["gain_1", ] == 1L)
    expect_identical(byEvent$group, sheet$site)
    expect_setequal(cnvGroups(human)$event, rownames(byEvent))
})

test_that("targets come with their carriers and the sheet", {
    byTarget <- cnvByTarget(human)
    targets <- cnvTargets(human)
    expect_gt(length(targets), 1L)
    expect_identical(unname(rowRanges(byTarget)), targets)
    carriers <- rowSums(assay(byTarget, "calls") > 0)
    expect_equal(unname(carriers), targets$n_patients)
    expect_identical(byTarget$site, sheet$site)
    changed <- abs(assay(cnvByArm(human), "calls"))
    expect_equal(byTarget$aneuploidy, unname(colSums(changed, na.rm = TRUE)))
    expect_setequal(cnvTargetGroups(human)$target, targets$target)
    expect_true(all(cnvCooccurrence(human)$other_target %in% targets$target))
    expect_true("reason" %in% names(mcols(cnvArtefacts(human))))
    expect_output(show(human), paste(length(targets), "targets at FDR"))
    older <- human
    older@tables[c("targets.tsv", "artefacts.tsv")] <- NULL
    expect_gt(length(cnvTargets(older)), 0L)
    matches <- gisticMatches(compareGistic(human, human))
    expect_setequal(matches$other, targets$target)
})

test_that("ranges are validated, on their own build only", {
    truth <- cohort$truth
    checked <- validateTargets(truth, segments, sampleSheet = sheet)
    byTarget <- validatedByTarget(checked)
    expect_identical(unname(ranges(byTarget)), ranges(truth))
    expect_gt(sum(rowData(byTarget)$validated), 3L)
    expect_identical(byTarget$site, sheet$site)
    expect_identical(loadResult(saveResult(checked, tempfile())), checked)
    expect_warning(validateTargets(human, segments), class = "admireWarning")
    GenomeInfoDb::genome(truth) <- "hg38"
    expect_error(
        validateTargets(truth, segments, genome = "hg19"), "builds differ"
    )
})

test_that("a gene's value is that of the segment around it", {
    plain <- quickAdmire(segments, genome = "hg19", center = "none", join = 0)
    byGene <- cnvByGene(plain)
    expect_identical(unname(rowRanges(byGene)), cnvGenes(plain))
    own <- segments[segments$sample == "sample_7"]
    hits <- findOverlaps(byGene, own, type = "within")
    expect_gt(length(hits), 100L)
    expect_equal(
        unname(assay(byGene, "values")[from(hits), "sample_7"]),
        own$seg_mean[to(hits)]
    )
    expect_true(all(assay(byGene, "calls") %in% c(-2:2, NA)))
    expect_true(all(cnvEventGenes(plain)$gene %in% rownames(byGene)))
})

test_that("arms and bands are ranges", {
    expect_identical(rownames(cnvByArm(human)), cnvArms(human)$arm)
    expect_true(all(overlapsAny(cnvArms(human), cnvBands(human))))
    expect_identical(dim(cnvByGene(cnv)), c(0L, 30L))
})

test_that("a GRanges of genes is an annotation, to the base", {
    own <- GRanges(c(A = "1:1000-2000", B = "2:30000000-30000000"))
    used <- cnvGenes(quickAdmire(segments, annotation = own))
    expect_identical(setNames(ranges(used), used$gene), ranges(own))
})

test_that("GISTIC's files are written, read and compared", {
    folder <- saveResult(human, tempfile(), gistic = TRUE, report = TRUE)
    expect_true(file.exists(file.path(folder, "report.html")))
    gistic <- importGistic(file.path(folder, "gistic"))
    expect_true(all(start(cnvTargets(human)) %in% start(gisticPeaks(gistic))))
    expect_setequal(colnames(gisticByPeak(gistic)), sheet$sample)
    expect_gt(length(gisticScores(gistic)), 0L)
    comparison <- compareGistic(human, gistic)
    expect_true("shared" %in% gisticMatches(comparison)$status)
    expect_identical(
        as.data.frame(compareGistic(folder, file.path(folder, "gistic"))),
        as.data.frame(comparison)
    )
    path <- exportPlot(comparison, "genome", tempfile(fileext = ".svg"))
    expect_match(readLines(path, 5L), "<svg", all = FALSE)
})

test_that("a plot takes its arguments", {
    expect_error(plot(human, "locus", event = "gain_99"), "no event 'gain_99'")
})

test_that("the dosage test finds the genes that respond", {
    made <- simulateDosage(samples = 60, genes = 600, seed = 1)
    found <- quickAdmire(made$segments, annotation = made$annotation)
    dosage <- dosageTest(found, made$expression, adjust = "purity", seed = 1)
    ranked <- dosageGenes(dosage)
    expect_true(all(dosageTargets(dosage)$target %in% cnvTargets(found)$target))
    truth <- rowData(made$expression[ranked$gene[ranked$responsive], ])
    expect_gt(nrow(truth), 10L)
    expect_gt(mean(truth$responsive), 0.8)
    points <- dosagePoints(dosage, ranked$gene[[1L]])
    slope <- coef(lm(points[, "expression"] ~ points[, "copy_number"]))[[2L]]
    expect_equal(slope, ranked$slope[[1L]], tolerance = 1e-4)
    folder <- saveResult(dosage, tempfile(), plotGenes = ranked$gene[[1L]])
    expect_identical(as.data.frame(loadResult(folder)), as.data.frame(dosage))
})
