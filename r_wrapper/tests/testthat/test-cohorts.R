probes <- simulateCohort(samples = 24, probes = 600, snr = 10, seed = 1)$data
probes$type <- factor(rep(c("a/b", "LUAD"), each = 12))
GenomeInfoDb::genome(probes) <- "hg19"
results <- admire(probes, by = "type", resamples = 0, seed = 1)

test_that("each cohort of colData is analysed as its subset", {
    expect_named(results, c("LUAD", "a/b"))
    alone <- admire(probes, subset = "type=LUAD", resamples = 0, seed = 1)
    expect_identical(results$LUAD, alone)
    sizes <- vapply(results, function(x) length(cnvEvents(x)), 0L)
    expect_gt(min(sizes), 0L)
    expect_equal(resultTable(results, "cohorts")$n_events, unname(sizes))
    events <- cnvEvents(results)
    expect_identical(
        GenomicRanges::granges(events[events$cohort == "LUAD"]),
        GenomicRanges::granges(cnvEvents(alone))
    )
    expect_identical(as.data.frame(results)$cohort, events$cohort)
    expect_equal(
        sum(cnvTargets(results)$cohort == "LUAD"), length(cnvTargets(alone))
    )
    expect_output(show(results), "2 cohorts by type")
    expect_error(cnvPeaks(results), "Take one", class = "admireInputError")
})

test_that("cohorts are saved and loaded whole", {
    folder <- saveResult(results, withr::local_tempfile())
    expect_identical(loadResult(folder), results)
    expect_identical(loadResult(file.path(folder, "a_b")), results[["a/b"]])
    results[["a/b"]] <- NULL
    expect_named(loadResult(saveResult(results, folder)), "LUAD")
    results$other <- results$LUAD
    names(results)[[2L]] <- "LUAD"
    expect_error(saveResult(results, folder), "name of its own")
    names(results)[[2L]] <- "other"
    results$other <- 1
    expect_error(saveResult(results, folder), class = "admireInputError")
})
