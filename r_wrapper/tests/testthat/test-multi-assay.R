probes <- simulateCohort(samples = 12, probes = 400, snr = 10, seed = 1)$data
patients <- paste0("P", 1:12)
multi <- MultiAssayExperiment::MultiAssayExperiment(
    list(rna = assay(study), cn = probes),
    data.frame(arm = rev(study$group), row.names = rev(patients)),
    data.frame(
        assay = factor(rep(c("rna", "cn"), each = 12)), primary = patients,
        colname = c(colnames(study), colnames(probes))
    )
)

test_that("copy number is picked out, with the patients' colData", {
    found <- quickAdmire(multi, group = "arm")
    expect_identical(as.data.frame(found), eventsOf(probes))
    byTarget <- cnvByTarget(found)
    expect_identical(colnames(byTarget), patients)
    expect_identical(byTarget$arm, as.character(study$group))
})

test_that("samples of one patient keep their names", {
    map <- MultiAssayExperiment::sampleMap(multi)
    map$primary[map$assay == "cn"][2L] <- "P1"
    MultiAssayExperiment::sampleMap(multi) <- map
    samples <- resultTable(quickAdmire(multi), "samples")
    expect_identical(samples$sample, colnames(probes))
    expect_identical(samples$patient[1:3], c("P1", "P1", "P3"))
})

test_that("where several experiments fit, assay chooses", {
    expect_error(quickTest(multi, "arm"), "rna, cn", class = "admireInputError")
    expect_error(quickTest(multi, "arm", assay = "dna"), "rna, cn")
    expect_equal(genesOf(multi, "arm", assay = "rna")$score, genes$score)
})
