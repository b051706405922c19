#' Find recurrent copy-number gains and losses
#'
#' `admire()` finds the gains and losses that recur in a cohort, at every scale
#' and nested within each other, and lists their independent focal targets with
#' the likeliest genes. It controls the false discovery rate of both lists.
#'
#' @param x The cohort:
#'   * segments: a `GRanges` with columns for the sample and the value; a
#'     `GRangesList` with an element for each sample, or what coerces to one,
#'     such as a `RaggedExperiment`; a result of `DNAcopy::segment()`; or a
#'     `data.frame`;
#'   * probes or bins: a `RangedSummarizedExperiment`, or a matrix with
#'     `markers`;
#'   * a `MultiAssayExperiment` that holds one of these;
#'   * or the paths of files or of a folder.
#'
#'   The genome in its `Seqinfo` is the default for `genome`, and its `colData`
#'   that for `sampleSheet`. An option that takes a table takes a path, a
#'   `data.frame` or, for positions, a `GRanges`.
#' @return A `CnvResult`: see [cnvTargets()] and [AdmireResult]. With `by`, a
#'   `CnvCohorts`: a named list with a `CnvResult` for each cohort, which is
#'   itself an [AdmireResult] with the tables `cohorts`, `targets` and `events`.
#' @references van Dyk, Reinders and Wessels (2013). A scale-space method for
#'   detecting recurrent DNA copy number changes with analytical false discovery
#'   rate control. Nucleic Acids Research.
#' @examples
#' cohort <- simulateCohort(samples = 30, probes = 1000, seed = 1)
#' result <- admire(cohort$data, resamples = 20)
#' result
#' cnvTargets(result)
#' @name admire
NULL

#' Read segments
#'
#' Reads the segments of any caller, as log2 ratios that are not yet centred.
#'
#' @param x Segments in any form that [admire()] takes.
#' @return A `GRanges` that [admire()] takes as it is, with the columns
#'   `sample`, `n_markers`, `log2` and `gaps`. Its `metadata()$audit` says what
#'   was understood, dropped and repaired.
#' @examples
#' path <- tempfile(fileext = ".csv")
#' write.csv(simulateCohort(samples = 5)$data, path, row.names = FALSE)
#' importSegments(path)
#' @name importSegments
NULL

.importSegments <- function(arguments) {
    read <- .ask("read_segments", arguments)
    segments <- .asGRanges(read$table, read$seqinfo)
    S4Vectors::metadata(segments) <- list(audit = read$audit)
    segments
}

#' Check a cohort
#'
#' Reads a cohort as [admire()] would, and says in a message what was
#' understood, dropped and repaired.
#'
#' @param x The cohort, as for [admire()].
#' @return A `data.frame` of quality figures, with a row for each sample.
#' @examples
#' checkCohort(simulateCohort(samples = 5)$data)
#' @name checkCohort
NULL

.checkCohort <- function(arguments) {
    checked <- .ask("check", arguments)
    message(checked$summary)
    checked$samples
}

#' Simulate a copy-number cohort
#'
#' Simulates passengers and known recurrent events, as the ADMIRE paper does.
#'
#' @return A list. `data` is a `GRanges` of segments, or with `snr` a
#'   `RangedSummarizedExperiment` of probes; `markers` and `truth`, the planted
#'   events, are `GRanges`.
#' @examples
#' simulateCohort(samples = 10, seed = 1)$truth
#' @name simulateCohort
NULL

.simulateCohort <- function(arguments) {
    parts <- .ask("simulate_cohort", arguments)
    listed <- parts$markers
    seqinfo <- list(name = unique(c(listed$chrom, parts$truth$chrom)))
    markers <- .asGRanges(
        data.frame(chrom = listed$chrom, start = listed$pos, end = listed$pos),
        seqinfo, listed$probe
    )
    data <- if (is.null(arguments[["snr"]])) {
        .asGRanges(parts$data, seqinfo)
    } else {
        values <- parts$data[setdiff(names(parts$data), names(listed))]
        .experiment(list(log2 = as.matrix(values)), rowRanges = markers)
    }
    list(
        data = data, markers = markers, truth = .asGRanges(parts$truth, seqinfo)
    )
}

.experiment <- function(...) SummarizedExperiment::SummarizedExperiment(...)
