#' Targets, events and genes
#'
#' The parts of a copy-number result. Ranges have the `Seqinfo` and the
#' chromosome names of the input.
#'
#' @param x A result of [admire()].
#' @return
#' * `cnvTargets()`: a `GRanges` of the independent focal loci, the strongest
#'   first, with their likeliest genes and the columns of `targets.tsv`.
#' * `cnvEvents()`: a `GRanges` of the nested gains and losses, with the columns
#'   of `events.tsv`. For a `CnvCohorts`, this and `cnvTargets()` have the rows
#'   of all cohorts, and a column `cohort`.
#' * `cnvArtefacts()`: a `GRanges` of what was set aside before the test, with
#'   the reason.
#' * `cnvPeaks()`: a `GRanges` of the confidence intervals for the targets of
#'   the focal events, keyed by the column `event`.
#' * `cnvEventGenes()`: a `data.frame` of each event's genes, the likeliest
#'   target first.
#' * `cnvGenes()`, `cnvBands()`: the annotation that was used, as `GRanges`.
#' * `cnvArms()`: a `GRanges` with the test of whether each arm is gained, or
#'   lost, in more patients than the other arms are.
#' * `cnvTargetGroups()`, `cnvGroups()`: a `data.frame` with each target's, or
#'   each event's, frequency in each group against the others. It is empty
#'   without the option `group`.
#' * `cnvCooccurrence()`: a `data.frame` of the pairs of targets, and whether
#'   they share more patients, or fewer, than those patients' burden explains.
#' @seealso [cnvByTarget()] for the samples.
#' @examples
#' cohort <- simulateCohort(samples = 30, probes = 1000, seed = 1)
#' result <- admire(cohort$data, genome = "hg19", resamples = 20)
#' cnvTargets(result)[, c("gene", "direction", "q_value", "frequency")]
#' cnvArtefacts(result)
#' cnvEvents(result)[, c("event", "q_value", "band")]
#' cnvPeaks(result)[, c("event", "stability")]
#' head(cnvEventGenes(result))
#' cnvGenes(result)
#' cnvBands(result)
#' cnvArms(result)
#' cnvGroups(result)
#' cnvTargetGroups(result)
#' head(cnvCooccurrence(result))
#' @export
cnvEvents <- function(x) .pooledRanges(x, "events")

#' @rdname cnvEvents
#' @export
cnvTargets <- function(x) .pooledRanges(x, "targets")

#' @rdname cnvEvents
#' @export
cnvArtefacts <- function(x) .cnvRanges(.cnv(x), "artefacts")

#' @rdname cnvEvents
#' @export
cnvPeaks <- function(x) .rangesOf(x, resultTable(.cnv(x), "peaks"))

#' @rdname cnvEvents
#' @export
cnvEventGenes <- function(x) resultTable(.cnv(x), "event_genes")

#' @rdname cnvEvents
#' @export
cnvGenes <- function(x) .rangesOf(x, .ask("genes", of = .cnv(x)))

#' @rdname cnvEvents
#' @export
cnvBands <- function(x) .rangesOf(x, .ask("bands", of = .cnv(x)))

#' @rdname cnvEvents
#' @export
cnvArms <- function(x) .rangesOf(x, .ask("arms", of = .cnv(x)))

#' @rdname cnvEvents
#' @export
cnvGroups <- function(x) .ask("groups", of = .cnv(x))

#' @rdname cnvEvents
#' @export
cnvTargetGroups <- function(x) .ask("target_groups", of = .cnv(x))

#' @rdname cnvEvents
#' @export
cnvCooccurrence <- function(x) .ask("cooccurrence", of = .cnv(x))

#' Copy number by sample
#'
#' Each sample's copy number over the targets, the events, the genes or the
#' chromosome arms.
#'
#' @param x A result of [admire()].
#' @param event The name of a target or an event, such as `"target_1"`.
#' @return A `RangedSummarizedExperiment`, whose `colData` has each sample's
#' patient, aneuploidy score and columns of the sample sheet, with these assays:
#' * `cnvByTarget()`: `calls`, 1 for a carrier of the gain or loss and 2 for one
#'   at high level; `values`, the log2 ratio behind it; and `focal`, 1 if the
#'   change also stands out from its surroundings.
#' * `cnvByEvent()`: `amplitudes`, the mean log2 ratio against the event's
#'   background, and `calls`, 1 for a carrier of the gain or loss.
#' * `cnvByGene()`: `values`, the mean centred log2 ratio, and `calls`, from -2
#'   to 2. From absolute copies also `copies`, `minor` (those of the minor
#'   allele) and `loh`, 1 for loss of heterozygosity.
#' * `cnvByArm()`: `values`, the median centred log2 ratio, and `calls`, 1 for a
#'   gain and -1 for a loss. From absolute copies also `loh`, the share of the
#'   arm that has lost an allele.
#'
#' `cnvCarriers()` gives a named logical vector, which can be the `labels` of
#' [twilightTest()].
#' @examples
#' cohort <- simulateCohort(samples = 30, probes = 1000, seed = 1)
#' result <- admire(cohort$data, genome = "hg19", resamples = 0)
#' cnvByTarget(result)
#' cnvByEvent(result)
#' cnvByGene(result)
#' cnvByArm(result)
#' table(cnvCarriers(result, "gain_1"))
#' @export
cnvByEvent <- function(x) {
    parts <- .ask(c("event_amplitudes", "event_calls"), of = .cnv(x))
    .bySample(x, stats::setNames(parts, c("amplitudes", "calls")), cnvEvents(x))
}

#' @rdname cnvByEvent
#' @export
cnvByTarget <- function(x) {
    names <- c("target_calls", "target_values", "target_focal_calls")
    parts <- .ask(names, of = .cnv(x))
    assays <- stats::setNames(parts, c("calls", "values", "focal"))
    .bySample(x, assays, cnvTargets(x))
}

#' @rdname cnvByEvent
#' @export
cnvByGene <- function(x) {
    parts <- .ask(c("gene_values", "gene_calls", "genes"), of = .cnv(x))
    assays <- list(values = parts$gene_values, calls = parts$gene_calls)
    if (.hasCopies(x)) {
        more <- .ask(c("gene_copies", "gene_minor_copies", "gene_loh"), of = x)
        assays[c("copies", "minor", "loh")] <- more
    }
    .bySample(x, assays, .rangesOf(x, parts$genes))
}

#' @rdname cnvByEvent
#' @export
cnvByArm <- function(x) {
    parts <- .ask(c("arm_values", "arm_calls", "arms"), of = .cnv(x))
    assays <- list(values = parts$arm_values, calls = parts$arm_calls)
    if (.hasCopies(x)) {
        assays$loh <- .ask("arm_loh", of = x)
    }
    .bySample(x, assays, .rangesOf(x, parts$arms))
}

#' @rdname cnvByEvent
#' @export
cnvCarriers <- function(x, event) {
    .ask("carriers", list(event = event), of = .cnv(x))
}

.cnv <- function(x) {
    if (methods::is(x, "CnvCohorts")) {
        .refuse("x holds several cohorts. Take one, such as x[[1]].")
    }
    .expect(x, "CnvResult")
}

.pooledRanges <- function(x, name) {
    .cnvRanges(if (methods::is(x, "CnvCohorts")) x else .cnv(x), name)
}

# The engine adds the tables that a result from an older saveRDS() lacks.
.cnvRanges <- function(x, name) {
    if (name %in% resultTable(x)) {
        return(.rangesOf(x, resultTable(x, name)))
    }
    .rangesOf(x, .ask("to_frame", list(table = name), of = x))
}

.hasCopies <- function(x) "cohort/copies.parquet" %in% names(x@tables)

.bySample <- function(x, assays, ranges) {
    samples <- resultTable(x, "samples")
    rownames(samples) <- samples$sample
    samples <- S4Vectors::DataFrame(samples, check.names = FALSE)
    .experiment(assays, rowRanges = ranges, colData = samples)
}
