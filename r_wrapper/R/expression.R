#' Test genes for differential expression
#'
#' `twilightTest()` fits a moderated linear model to each gene, takes its
#' p-value from the permuted scores of all genes together, and estimates the
#' global and the local false discovery rate. A study with too few permutations
#' uses the t distribution.
#'
#' @param x Log expression or read counts, genes by samples: a matrix, a
#'   `data.frame`, an `ExpressionSet`, a `SummarizedExperiment`, a
#'   `DESeqDataSet`, a `DGEList`, an `EList`, or a path.
#' @param labels Each sample's group or covariate: the name of a column of
#'   `colData(x)`, `pData(x)`, `x$samples`, `x$targets` or `sampleSheet`; or a
#'   vector, which is matched by name if it has names. A factor's first level is
#'   the baseline. `block`, `patient` and `interaction` take the same forms,
#'   and `adjust` also a `data.frame`.
#' @return A `TwilightResult`. `as.data.frame()` gives a row for each gene, in
#'   the order of `x`. See also [twilightPi0()] and [AdmireResult].
#' @examples
#' study <- simulateExpression(genes = 500, seed = 1)
#' result <- twilightTest(study, "group")
#' result
#' head(as.data.frame(result))
#' @name twilightTest
NULL

#' Filter permutations
#'
#' Finds the permutations whose p-values are nearly uniform, and so are least
#' affected by a hidden confounder.
#'
#' @inheritParams twilightTest
#' @return A `TwilightResult`, which can be the `permutationFile` of
#'   [twilightTest()]. `as.data.frame()` gives a row for each permutation, the
#'   observed labelling first.
#' @examples
#' study <- simulateExpression(genes = 300, confounding = 4, seed = 1)
#' kept <- filterPermutations(study, "group", permutations = 100)
#' twilightTest(study, "group", permutationFile = kept)
#' @name filterPermutations
NULL

#' Estimate false discovery rates from p-values
#'
#' Estimates pi0, the q-values and the local false discovery rate by the
#' successive exclusion procedure (SEP).
#'
#' @param x The p-values of all genes: a vector; a table or file such as limma,
#'   edgeR or DESeq2 give; or a result of [twilightTest()], to add a bootstrap.
#' @return A `TwilightResult`, as of [twilightTest()].
#' @examples
#' sepEstimate(c(runif(800), rbeta(200, 0.2, 5)))
#' @name sepEstimate
NULL

#' The share of genes that are not differential
#'
#' SEP's estimate of pi0.
#'
#' @param x A result of [twilightTest()] or [sepEstimate()].
#' @return A number; `NULL` for a result of [filterPermutations()]. The bounds
#'   of a bootstrap are `pi0_lower` and `pi0_upper` in `runInfo(x)$sep`.
#' @examples
#' twilightPi0(sepEstimate(c(runif(800), rbeta(200, 0.2, 5))))
#' @export
twilightPi0 <- function(x) {
    runInfo(.expect(x, "TwilightResult"))[["sep"]][["pi0"]]
}

#' Hidden factors
#'
#' The unrecorded causes, such as batches, that move many genes together.
#'
#' @param x A result of [twilightTest()].
#' @return A `data.frame` with a row for each sample: its label, and its value
#'   of each factor. `NULL` if none stood out from the noise.
#'   `runInfo(x)$hidden` says how strong each is, and how close to the labels.
#' @examples
#' study <- simulateExpression(genes = 300, confounding = 4, seed = 1)
#' head(hiddenFactors(twilightTest(study, "group", patient = "none")))
#' @export
hiddenFactors <- function(x) {
    if ("hidden_factors" %in% resultTable(.expect(x, "TwilightResult"))) {
        resultTable(x, "hidden_factors")
    }
}

#' Simulate expression
#'
#' Simulates log expression in two groups, with a batch that holds half of each.
#'
#' @return A `SummarizedExperiment`. Its `colData` has `group`, `batch`,
#'   `patient` and `response`; its `rowData` says which genes are `differential`
#'   and which `confounded`.
#' @examples
#' simulateExpression(genes = 100, seed = 1)
#' @name simulateExpression
NULL

.simulateExpression <- function(arguments) {
    .simulatedMatrix(.ask("simulate_expression", arguments))
}

.simulatedMatrix <- function(parts) {
    .experiment(
        list(expression = parts$matrix),
        colData = parts$samples, rowData = parts$truth
    )
}
