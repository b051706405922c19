#' Results
#'
#' Every analysis returns an `AdmireResult`. It holds plain R data and no
#' reference to Python, so it survives [saveRDS()] and comes back from parallel
#' workers. Printing it and reading its tables need no engine.
#'
#' @param x,object A result.
#' @param name The name of a table or a plot.
#' @param y The name of a plot, one of `plotNames(x)`; by default the first.
#' @param path A file that ends in `.pdf`, `.svg` or `.png`.
#' @param folder A result folder, which the shell and Python write and read too.
#' @param ... For `plot()` and `exportPlot()`, the plot's arguments, such as
#'   `target` or `event` for a locus, `tracks` (columns of the sample sheet) for
#'   the oncoprint, or `gene` for dosage. For `saveResult()`, what to add:
#'   `report`, `plotFormat`, for copy number `gistic`, and for a dosage
#'   test `plotGenes`.
#' @param row.names,optional Not used.
#' @return
#' * `as.data.frame()`: the main table, such as the events or the genes.
#' * `resultTable()`: any table of the result folder, or without `name` the
#'   names of all.
#' * `runInfo()`: what `run.json` holds, as a list: the options, the seed, and a
#'   count of all that was dropped or repaired.
#' * `plot()` draws the engine's picture on the current device; `exportPlot()`
#'   writes it to a file, as vector graphics in a PDF or SVG.
#' * `saveResult()`: the folder, invisibly. `loadResult()`: the result.
#' @examples
#' result <- twilightTest(simulateExpression(genes = 500), "group")
#' result
#' head(as.data.frame(result))
#' resultTable(result)
#' runInfo(result)$seed
#' plotNames(result)
#' plot(result, "volcano")
#' exportPlot(result, "volcano", tempfile(fileext = ".pdf"))
#' loadResult(saveResult(result, tempfile()))
#' @name AdmireResult
#' @aliases AdmireResult-class CnvResult-class TwilightResult-class
#'   GisticResult-class GisticComparison-class DosageResult-class
#'   CnvCohorts-class ValidationResult-class
#' @importFrom methods new setClass setMethod show
#' @exportClass AdmireResult CnvResult TwilightResult GisticResult
#' @exportClass GisticComparison DosageResult CnvCohorts ValidationResult
NULL

# `record` is JSON, as R's lists cannot tell 1 from [1]. A large table that only
# the engine reads is a raw vector in Arrow's file format; the values of a
# large matrix are a list of raw vectors, in single precision.
setClass("AdmireResult", contains = "VIRTUAL", slots = c(
    record = "character", tables = "list", summary = "character",
    plots = "character", seqinfo = "list"
))
setClass("CnvResult", contains = "AdmireResult")
setClass(
    "CnvCohorts", contains = c("AdmireResult", "list"),
    slots = c(names = "character")
)
setClass("TwilightResult", contains = "AdmireResult")
setClass("GisticResult", contains = "AdmireResult")
setClass("GisticComparison", contains = "AdmireResult")
setClass("ValidationResult", contains = "AdmireResult")
setClass("DosageResult", contains = "AdmireResult")

.mainTables <- list(
    CnvResult = "events", TwilightResult = c("genes", "permutations"),
    GisticResult = "peaks",
    GisticComparison = c("comparison", "target_comparison"),
    DosageResult = "dosage", CnvCohorts = "events",
    ValidationResult = "validation"
)

.expect <- function(x, class) {
    if (!methods::is(x, class)) {
        .refuse("x must be of class ", class, ", not ", class(x)[[1L]], ".")
    }
    x
}

.slot <- function(x, name) attr(.expect(x, "AdmireResult"), name, exact = TRUE)

.rangesOf <- function(x, table) .asGRanges(table, .slot(x, "seqinfo"))

#' @rdname AdmireResult
#' @export
setMethod("show", "AdmireResult", function(object) {
    cat(class(object), "\n", .slot(object, "summary"), "\n", sep = "")
})

#' @rdname AdmireResult
#' @export
as.data.frame.AdmireResult <- function(x, row.names = NULL, # nolint
                                       optional = FALSE, ...) {
    resultTable(x, intersect(.mainTables[[class(x)]], resultTable(x))[[1L]])
}

#' @rdname AdmireResult
#' @export
resultTable <- function(x, name = NULL) {
    tables <- Filter(is.data.frame, .slot(x, "tables"))
    names(tables) <- sub("\\.tsv$", "", names(tables))
    if (is.null(name)) {
        return(names(tables))
    }
    if (!isTRUE(name %in% names(tables))) {
        .refuse(
            "This result has the tables ", toString(names(tables)), ", not ",
            toString(name), "."
        )
    }
    table <- tables[[name]]
    attr(table, "types") <- NULL
    table
}

#' @rdname AdmireResult
#' @export
runInfo <- function(x) {
    jsonlite::parse_json(.slot(x, "record"), simplifyVector = TRUE)
}

#' @rdname AdmireResult
#' @export
plotNames <- function(x) .slot(x, "plots")

#' @rdname AdmireResult
#' @export
plot.AdmireResult <- function(x, y = plotNames(x)[1L], ...) {
    path <- tempfile(fileext = ".png")
    on.exit(unlink(path))
    picture <- png::readPNG(exportPlot(x, y, path, ...), native = TRUE)
    before <- graphics::par(mar = rep(0, 4L))
    on.exit(graphics::par(before), add = TRUE)
    graphics::plot.new()
    size <- dim(picture)
    graphics::plot.window(
        c(0, size[[2L]]), c(0, size[[1L]]), xaxs = "i", yaxs = "i", asp = 1
    )
    graphics::rasterImage(picture, 0, 0, size[[2L]], size[[1L]])
    invisible(x)
}

#' @rdname AdmireResult
#' @export
exportPlot <- function(x, name, path, ...) {
    if (!length(plotNames(x))) .refuse("This result has no plots.")
    path <- path.expand(path)
    details <- lapply(Filter(Negate(is.null), list(...)), paste, collapse = ",")
    .ask("save_plot", c(list(name = name, path = path), details), of = x)
    invisible(path)
}

#' @rdname AdmireResult
#' @export
saveResult <- function(x, folder, ...) {
    folder <- path.expand(folder)
    .ask("save", list(folder = folder, ...), of = .expect(x, "AdmireResult"))
    invisible(folder)
}

#' @rdname AdmireResult
#' @export
loadResult <- function(folder) .ask("load", list(x = path.expand(folder)))
