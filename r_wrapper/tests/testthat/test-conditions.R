test_that("errors and warnings have the engine's text", {
    error <- expect_error(admire(segments, fdr = 3), class = "admireInputError")
    expect_identical(
        conditionMessage(error),
        "fdr must be a number from 1e-12 to 0.5, not 3."
    )
    expect_error(admire(sum), "class function", class = "admireInputError")
    expect_error(admire("nowhere.rds"), "no file", class = "admireInputError")
    kept <- c(unique(segments$sample), "M\u00fcller")
    for (time in 1:2) {
        expect_warning(
            quickAdmire(segments, keep = kept), "not in the data: M\u00fcller",
            class = "admireWarning"
        )
    }
})

test_that("forked workers give the same results", {
    run <- function(i) list(eventsOf(segments), genesOf(study, "group"))
    expected <- rep(list(list(events, genes)), 2L)
    expect_identical(parallel::mclapply(1:2, run, mc.cores = 2L), expected)
    forks <- BiocParallel::MulticoreParam(2L)
    results <- BiocParallel::bplapply(1:2, run, BPPARAM = forks)
    expect_identical(results, expected)
})

test_that("workers in new processes give the same results", {
    results <- BiocParallel::bplapply(
        list(assay(study), assay(study)), twilightTest, labels = study$group,
        permutations = 100, seed = 1, BPPARAM = BiocParallel::SnowParam(2L)
    )
    expect_identical(lapply(results, as.data.frame), list(genes, genes))
})

test_that("a long call shows progress, and Ctrl-C ends it and leaves R whole", {
    process <- callr::r_bg(function() {
        options(admireBridge.progress = TRUE)
        values <- matrix(stats::rnorm(8e5), ncol = 40L)
        test <- function(n) {
            admireBridge::twilightTest(values, rep(0:1, 20L), permutations = n)
        }
        outcome <- tryCatch(test(2e6), interrupt = function(e) "interrupted")
        list(outcome, nrow(as.data.frame(test(10L))))
    })
    withr::defer(process$kill())
    shown <- ""
    while (process$is_alive() && !grepl("%", shown)) {
        process$poll_io(1000L)
        shown <- paste0(shown, process$read_error())
    }
    expect_match(shown, "\\[=* *\\] +\\d+%")
    process$interrupt()
    process$wait(60000L)
    expect_identical(process$get_result(), list("interrupted", 20000L))
})
