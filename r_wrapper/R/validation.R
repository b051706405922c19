#' Test targets in a second cohort
#'
#' Tests each target at its fixed place in new samples, of any platform, against
#' each sample's own background. Different genome builds are refused.
#'
#' @param x A result of [admire()] or its folder; or regions that say gain or
#'   loss, as a `GRanges` with a column `direction` or as a BED file.
#' @param data The new cohort, in any form that [admire()] takes.
#' @return A `ValidationResult`. `as.data.frame()` gives each target's
#'   frequencies, p-value and q-value. See also [validatedByTarget()] and
#'   [AdmireResult].
#' @examples
#' segments <- simulateCohort(samples = 80, probes = 1000, seed = 1)$data
#' isFirst <- segments$sample %in% unique(segments$sample)[1:40]
#' found <- admire(segments[isFirst], resamples = 0)
#' validateTargets(found, segments[!isFirst])
#' @name validateTargets
NULL

#' The carriers in a second cohort
#'
#' Which of the new samples carry each target.
#'
#' @param x A result of [validateTargets()].
#' @return A `RangedSummarizedExperiment` with the tests in its `rowRanges`, the
#'   sample sheet in its `colData`, and the assay `calls`: 1 for a carrier, and
#'   2 for one at high level.
#' @examples
#' cohort <- simulateCohort(samples = 30, probes = 1000, seed = 1)
#' validatedByTarget(validateTargets(cohort$truth, cohort$data))
#' @export
validatedByTarget <- function(x) {
    calls <- .ask("target_calls", of = .expect(x, "ValidationResult"))
    .bySample(x, list(calls = calls), .rangesOf(x, as.data.frame(x)))
}
