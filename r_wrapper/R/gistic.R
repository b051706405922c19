#' Read GISTIC2's output
#'
#' Reads the peaks, and the genes, scores and arm-level test if they are there.
#'
#' @param x GISTIC's output folder, or one `all_lesions` file in it.
#' @return A `GisticResult`: see [gisticPeaks()] and [AdmireResult].
#' @examples
#' cohort <- simulateCohort(samples = 30, probes = 1000, seed = 1)
#' result <- admire(cohort$data, genome = "hg19", resamples = 20)
#' folder <- saveResult(result, tempfile(), gistic = TRUE)
#' importGistic(file.path(folder, "gistic"))
#' @name importGistic
NULL

#' Compare with GISTIC2
#'
#' Matches GISTIC's peaks with the targets and events of the same direction, or
#' the targets of two results with each other.
#'
#' @param x A result of [admire()], or its folder.
#' @param gistic A result of [importGistic()], or GISTIC's output folder; or a
#'   second result of [admire()], or its folder.
#' @return A `GisticComparison`: see [gisticMatches()] and [AdmireResult].
#'   `plot()` draws both tools' findings along the genome, or along the
#'   chromosome that it is given.
#' @examples
#' cohort <- simulateCohort(samples = 30, probes = 1000, seed = 1)
#' result <- admire(cohort$data, genome = "hg19", resamples = 20)
#' folder <- saveResult(result, tempfile(), gistic = TRUE)
#' compareGistic(result, file.path(folder, "gistic"))
#' @name compareGistic
NULL

#' GISTIC2's findings as ranges
#'
#' The parts of GISTIC's output, and of a comparison with it. The genes and the
#' arm-level test are `resultTable(x, "peak_genes")` and `resultTable(x,
#' "arms")`.
#'
#' @param x A result of [importGistic()]; for `gisticMatches()`, one of
#'   [compareGistic()].
#' @param limits Which limits of the peaks: the wide peak, the narrow peak, or
#'   the significant region around it.
#' @param table `"events"` or `"targets"`: whose matches. By default they are
#'   the events', but two results of [admire()] have only the targets'.
#' @return A `GRanges` of the peaks, of `scores.gistic`, or of the matches.
#'   `gisticByPeak()` gives a `RangedSummarizedExperiment` with the assays
#'   `calls` and `copy_changes`.
#' @examples
#' cohort <- simulateCohort(samples = 30, probes = 1000, seed = 1)
#' result <- admire(cohort$data, genome = "hg19", resamples = 20)
#' folder <- saveResult(result, tempfile(), gistic = TRUE)
#' gistic <- importGistic(file.path(folder, "gistic"))
#' gisticPeaks(gistic, "narrow")
#' gisticScores(gistic)
#' gisticByPeak(gistic)
#' gisticMatches(compareGistic(result, gistic))$status
#' @export
gisticPeaks <- function(x, limits = c("wide", "narrow", "region")) {
    tables <- c(wide = "peaks", narrow = "narrow_peaks", region = "regions")
    .rangesOf(x, resultTable(.gistic(x), tables[[match.arg(limits)]]))
}

#' @rdname gisticPeaks
#' @export
gisticScores <- function(x) .rangesOf(x, resultTable(.gistic(x), "scores"))

#' @rdname gisticPeaks
#' @export
gisticByPeak <- function(x) {
    assays <- .ask(c("calls", "copy_changes"), of = .gistic(x))
    .experiment(assays, rowRanges = gisticPeaks(x))
}

#' @rdname gisticPeaks
#' @export
gisticMatches <- function(x, table = NULL) {
    .expect(x, "GisticComparison")
    if (is.null(table)) {
        return(.rangesOf(x, as.data.frame(x)))
    }
    .rangesOf(x, .ask("to_frame", list(table = table), of = x))
}

.gistic <- function(x) .expect(x, "GisticResult")
