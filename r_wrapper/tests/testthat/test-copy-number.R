test_that("the planted events come back as a GRanges", {
    found <- cnvEvents(cnv)
    common <- cohort$truth[cohort$truth$frequency > 0.6]
    expect_true(all(overlapsAny(common[width(common) > 1e6], found)))
    expect_identical(start(found), events$start)
    expect_identical(end(found), events$end)
    expect_identical(found$q_value, events$q_value)
    expect_setequal(cnvPeaks(cnv)$event, found$event[found$extent == "focal"])
})

test_that("every container of segments gives the same events", {
    table <- as.data.frame(segments)
    path <- withr::local_tempfile(fileext = ".csv")
    write.csv(table, path, row.names = FALSE)
    rds <- withr::local_tempfile(fileext = ".rds")
    saveRDS(segments, rds)
    bySample <- split(segments[, -1L], segments$sample)
    forms <- list(
        table, DataFrame(table), path, rds, bySample, as.list(bySample),
        split(segments, seqnames(segments)), importSegments(path),
        split(table[names(table) != "sample"], table$sample)
    )
    for (form in forms) expect_identical(eventsOf(form), events)
})

test_that("a class that only coerces to a GRangesList is taken", {
    where <- environment()
    setClass("Ragged", slots = c(parts = "ANY"), where = where)
    suppressMessages(setAs("Ragged", "GRangesList", function(from) {
        attr(from, "parts")
    }, where = where))
    ragged <- new("Ragged", parts = split(segments[, -1L], segments$sample))
    attr(class(ragged), "package") <- ".GlobalEnv"
    expect_identical(eventsOf(ragged), events)
})

test_that("a GRangesList loses and merges no sample unnoticed", {
    bySample <- split(segments[, -1L], segments$sample)
    bySample$hollow <- bySample[[1L]][0L]
    expect_warning(quickAdmire(bySample), "hollow", class = "admireWarning")
    names(bySample)[2L] <- names(bySample)[1L]
    expect_error(quickAdmire(bySample), "a name of its own")
})

test_that("probes come as an experiment, a matrix or a result of DNAcopy", {
    probes <- simulateCohort(
        samples = 12, probes = 400, snr = 20, chromosomes = 2, seed = 2
    )$data
    found <- eventsOf(probes)
    expect_gt(nrow(found), 0L)
    places <- rowRanges(probes)
    expect_identical(eventsOf(assay(probes), markers = places), found)
    expect_identical(
        eventsOf(unname(assay(probes)), markers = unname(places)), found
    )
    segmented <- DNAcopy::segment(verbose = 0, nperm = 200, DNAcopy::CNA(
        assay(probes), as.integer(seqnames(places)), start(places),
        sampleid = colnames(probes)
    ))
    expect_identical(eventsOf(segmented), eventsOf(segmented$output))

    probes$patient <- rep(letters[1:6], 2L)
    expect_identical(runInfo(quickAdmire(probes))$cohort$patients, 6L)
})

test_that("events keep the input's Seqinfo, also through a folder", {
    seqlevels(segments) <- c("1" = "chr1", "2" = "chr2", "3" = "chr23")
    seqinfo(segments, c(NA, 3L, 2L, 1L)) <- Seqinfo(
        c("chrM", "chr23", "chr2", "chr1"),
        c(16571L, 155270560L, 243199373L, 249250621L),
        c(TRUE, FALSE, FALSE, NA), "hg19"
    )
    result <- quickAdmire(segments)
    expect_identical(runInfo(result)$options$genome, "hg19")
    expect_identical(seqinfo(cnvEvents(result)), seqinfo(segments))
    expect_true("chrX" %in% as.data.frame(result)$chrom)
    expect_true(all(overlapsAny(cnvEvents(result), segments)))
    loaded <- loadResult(saveResult(result, tempfile(), report = FALSE))
    expect_identical(cnvEvents(loaded), cnvEvents(result))
    expect_identical(seqinfo(importSegments(segments)), seqinfo(segments))
})

test_that("a table with a genome gives that genome's lengths", {
    found <- cnvEvents(quickAdmire(as.data.frame(segments), genome = "GRCh37"))
    expect_identical(seqlengths(found)[["1"]], 249250621L)
    expect_identical(unique(genome(found)), "hg19")
})

test_that("options take vectors and ranges", {
    kept <- paste0("sample_", 1:20)
    expect_identical(
        eventsOf(segments, keep = kept),
        eventsOf(segments[segments$sample %in% kept])
    )
    left <- eventsOf(segments, exclude = GRanges("1:1-80000000"))
    expect_setequal(left$chrom, setdiff(events$chrom, "1"))
})

test_that("no event is an empty GRanges with every column", {
    noise <- simulateCohort(
        samples = 10, probes = 500, broad = 0, medium = 0, focal = 0, seed = 1
    )
    result <- quickAdmire(noise$data, fdr = 1e-10)
    expect_length(cnvEvents(result), 0L)
    expect_length(cnvPeaks(result), 0L)
    expect_identical(as.data.frame(result), events[0L, ])
})

test_that("positions past R's integers are a table, but no GRanges", {
    table <- transform(
        as.data.frame(segments), start = start + 3e9, end = end + 3e9
    )
    result <- quickAdmire(table)
    expect_true(all(as.data.frame(result)$end > 3e9))
    expect_error(cnvEvents(result), "2,147,483,647", class = "admireInputError")
})

test_that("checkCohort describes each sample", {
    expect_message(samples <- checkCohort(segments), "30 samples")
    expect_setequal(samples$sample, segments$sample)
})

test_that("absolute copies give assays of copies and LOH", {
    table <- as.data.frame(segments)[c("sample", "seqnames", "start", "end")]
    table$minor_cn <- as.integer(segments$seg_mean > -0.2)
    table$total_cn <- 2L + (segments$seg_mean > 0.2)
    result <- quickAdmire(table, genome = "hg19", signal = "loh")
    assays <- SummarizedExperiment::assays(cnvByGene(result))
    expect_identical(assays$loh == 1, assays$minor == 0)
    expect_setequal(stats::na.omit(c(assays$copies)), 2:3)
    arms <- cnvByArm(result)
    expect_true("loh" %in% SummarizedExperiment::assayNames(arms))
    expect_setequal(arms$genome_doubled, 0:1)
})
