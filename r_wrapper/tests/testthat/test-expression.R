test_that("the scores are those of t.test", {
    own <- apply(assay(study), 1L, function(values) {
        -t.test(values ~ study$group, var.equal = TRUE)$statistic
    })
    expect_equal(genesOf(study, "group", score = "t")$score, unname(own))
    expect_identical(genes$gene, rownames(study))
})

test_that("every container and form of labels gives the same genes", {
    values <- assay(study)
    sheet <- as.data.frame(colData(study))
    set <- Biobase::ExpressionSet(values, Biobase::AnnotatedDataFrame(sheet))
    byName <- rev(setNames(study$group, colnames(study)))
    expect_identical(genesOf(set, "group"), genes)
    expect_identical(genesOf(values, "group", sampleSheet = sheet), genes)
    expect_identical(genesOf(as.data.frame(values), study$group), genes)
    expect_identical(genesOf(unname(values), study$group)[-1L], genes[-1L])
    treated <- study$group == "treated"
    for (labels in list(byName, treated, treated + 0, factor(study$group))) {
        expect_identical(genesOf(study, labels), genes)
    }
})

test_that("a factor's first level is the baseline", {
    study$group <- factor(study$group, c("treated", "control"))
    expect_equal(genesOf(study, "group")$score, -genes$score)
    expect_equal(genesOf(study, study$group)$score, -genes$score)
})

test_that("covariates and blocks are columns or values", {
    byName <- genesOf(study, "group", adjust = "response", block = "batch")
    forms <- list(
        study$response, data.frame(dose = study$response),
        colData(study)[12:1, "response", drop = FALSE],
        model.matrix(~ 0 + study$response)
    )
    for (adjust in forms) {
        found <- genesOf(study, "group", adjust = adjust, block = study$batch)
        expect_identical(found, byName)
    }
})

test_that("an assay can be chosen", {
    assays(study) <- list(noise = assay(study) * 0, real = assay(study))
    expect_identical(genesOf(study, "group", assay = "real"), genes)
    expect_error(genesOf(study, "group", assay = "x"), "noise, real")
})

test_that("missing values are NA in both directions", {
    assay(study)[1L, ] <- NA
    assay(study)[2L, 1L] <- NA
    study$group[[12L]] <- NA
    expect_silent(found <- genesOf(study, "group"))
    expect_true(identical(found$score[[1L]], NA_real_))
    expect_identical(found$n_samples[1:3], c(0L, 10L, 11L))
})

test_that("SEP and filtering run alone", {
    alone <- sepEstimate(setNames(genes$p_value, genes$gene), seed = 1)
    expect_identical(twilightPi0(alone), twilightPi0(tested))
    more <- sepEstimate(tested, bootstrap = 20)
    expect_true("local_fdr_upper" %in% names(as.data.frame(more)))

    kept <- filterPermutations(study, "group", permutations = 100, seed = 1)
    expect_identical(dim(as.data.frame(kept)), c(100L, 12L))
    expect_identical(
        genesOf(study, "group", permutationFile = kept),
        genesOf(study, "group", filter = TRUE)
    )
})

test_that("set.seed fixes a run", {
    run <- function(seed) {
        withr::with_seed(seed, twilightTest(study, "group", permutations = 50))
    }
    expect_identical(run(1), run(1))
    expect_false(identical(as.data.frame(run(1)), as.data.frame(run(2))))
})

test_that("counts come as a matrix, an experiment or a DGEList", {
    skip_if_not_installed("edgeR")
    counts <- round(2^(assay(study) / 2 + 3))
    expected <- genesOf(counts, study$group)
    experiment <- SummarizedExperiment(list(counts = counts))
    expect_identical(genesOf(experiment, study$group), expected)
    digital <- edgeR::DGEList(counts, group = study$group)
    expect_identical(genesOf(digital, "group"), expected)
    digital$counts <- counts + 0.25
    expect_gt(cor(genesOf(digital, "group")$score, expected$score), 0.999)
})

test_that("an EList is taken, and the paired scores are limma's", {
    skip_if_not_installed("limma")
    sheet <- as.data.frame(colData(study))
    values <- assay(study) * exp(sin(seq_len(nrow(study))) / 2)
    logs <- methods::new("EList", list(E = values, targets = sheet))
    fit <- limma::lmFit(logs, model.matrix(~ group + pair, sheet))
    theirs <- limma::eBayes(fit, trend = TRUE)$t[, 2L]
    ours <- genesOf(logs, "group", patient = "pair")$score
    # The two fit the trend of the variances with different curves.
    expect_equal(ours, unname(theirs), tolerance = 0.05)
})

test_that("contrasts, interactions and hidden factors are reached", {
    values <- assay(study)
    arm <- rep(c("a", "b", "c"), 4L)
    found <- genesOf(values, arm, contrast = "c - a")$log_fold_change
    own <- rowMeans(values[, arm == "c"]) - rowMeans(values[, arm == "a"])
    expect_equal(found, unname(own))
    crossed <- twilightTest(study, "group", interaction = study$batch)
    expect_identical(runInfo(crossed)$test$question, "interaction")
    batched <- simulateExpression(genes = 300, confounding = 4, seed = 1)
    result <- twilightTest(batched, "group", patient = "none", hidden = TRUE)
    first <- hiddenFactors(result)$factor_1
    expect_gt(abs(cor(first, batched$batch == "A")), 0.99)
})
