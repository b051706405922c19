#' Test which genes follow their copy number
#'
#' For each gene of a target or an event, tests whether its expression rises
#' with its own copy number, and ranks each target's genes on both. Passengers
#' respond too, so this is evidence and not proof of a driver.
#'
#' @param x A result of [admire()] with genes, or its folder.
#' @param matrix Log expression, as for [twilightTest()], with the names of the
#'   samples. `adjust` and `block` may name columns of its `colData`.
#' @return A `DosageResult`. `as.data.frame()` gives each event's genes, the
#'   strongest first. See also [dosageTargets()] and [AdmireResult].
#' @examples
#' study <- simulateDosage(samples = 40, genes = 500, seed = 1)
#' found <- admire(study$segments, annotation = study$annotation, resamples = 0)
#' dosageTest(found, study$expression, adjust = "purity")
#' @name dosageTest
NULL

#' The genes of a dosage test
#'
#' The tested genes, and the values behind one of them. `resultTable(x)` names
#' the other tables: the events, the matched samples, and what was left out.
#'
#' @param x A result of [dosageTest()].
#' @param gene A tested gene's symbol, or its name in the matrix.
#' @return `dosageTargets()`: a `data.frame` of each target's expressed genes,
#'   the likeliest driver first.
#'   `dosageGenes()`: a `GRanges` with each tested gene once, the
#'   strongest first. `dosagePoints()`: a matrix of the gene's copy number and
#'   expression by sample, less the part of the blocks and covariates.
#' @examples
#' study <- simulateDosage(samples = 40, genes = 500, seed = 1)
#' found <- admire(study$segments, annotation = study$annotation, resamples = 0)
#' dosage <- dosageTest(found, study$expression, adjust = "purity")
#' head(dosageTargets(dosage))
#' best <- dosageGenes(dosage)[1L]
#' head(dosagePoints(dosage, best$gene))
#' @export
dosageGenes <- function(x) {
    .rangesOf(x, .ask("genes", of = .expect(x, "DosageResult")))
}

#' @rdname dosageGenes
#' @export
dosageTargets <- function(x) .ask("targets", of = .expect(x, "DosageResult"))

#' @rdname dosageGenes
#' @export
dosagePoints <- function(x, gene) {
    .ask("points", list(gene = gene), of = .expect(x, "DosageResult"))
}

#' Simulate copy number with expression
#'
#' Simulates tumours in which it is known which genes follow their copy number.
#'
#' @return A list: the `GRanges` `segments` and `annotation`, and the
#'   `SummarizedExperiment` `expression`, with the `purity` in its `colData` and
#'   the truth in its `rowData`.
#' @examples
#' simulateDosage(samples = 10, genes = 100, seed = 1)$expression
#' @name simulateDosage
NULL

.simulateDosage <- function(arguments) {
    parts <- .ask("simulate_dosage", arguments)
    list(
        segments = .asGRanges(parts$segments),
        annotation = .asGRanges(parts$annotation),
        expression = .simulatedMatrix(parts)
    )
}
