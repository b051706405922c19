#' Events and peaks
#'
#' The ranges of a copy-number result, with the `Seqinfo` and the chromosome
#' names of the input.
#'
#' @param x A result of [admire()].
#' @return `cnvEvents()`: a `GRanges` with the columns of `events.tsv`.
#'   `cnvPeaks()`: a `GRanges` of the confidence intervals for the targets of
#'   the focal events, keyed by the column `event`.
#' @examples
#' cohort <- simulateCohort(samples = 30, probes = 1000, seed = 1)
#' result <- admire(cohort$data, resamples = 20)
#' cnvEvents(result)
#' cnvPeaks(result)
#' @export
cnvEvents <- function(x) {
    .rangesOf(x, resultTable(.expect(x, "CnvResult"), "events"))
}

#' @rdname cnvEvents
#' @export
cnvPeaks <- function(x) {
    .rangesOf(x, resultTable(.expect(x, "CnvResult"), "peaks"))
}
