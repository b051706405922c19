# The one path from R to the engine and back.

# Call the public function `name`, or ask the result `of` for its parts `name`.
.ask <- function(name, arguments = list(), of = NULL) {
    request <- .listNode(list(
        name = .pack(name), of = .pack(of),
        arguments = .listNode(lapply(.prepared(arguments, name), .pack))
    ))
    bar <- .progressBar()
    on.exit(bar$clear())
    answer <- .bridge()$call(request, bar$show)
    bar$clear()
    if (!is.null(answer[["interrupt"]])) {
        signalCondition(structure(list(), class = c("interrupt", "condition")))
        invokeRestart("abort")
    }
    for (text in .unpack(answer[["warnings"]])) {
        warning(warningCondition(text, class = "admireWarning"))
    }
    if (!is.null(answer[["refusal"]])) .refuse(.unpack(answer[["refusal"]]))
    if (!is.null(answer[["failure"]])) {
        stop(errorCondition(
            .unpack(answer[["failure"]]), class = "admireError",
            traceback = .unpack(answer[["traceback"]])
        ))
    }
    .unpack(answer[["value"]])
}

# The arguments of the calling function, by name.
.arguments <- function() {
    frame <- parent.frame()
    names <- names(formals(sys.function(sys.parent())))
    lapply(stats::setNames(nm = names), get, envir = frame)
}

# `name` is that of the function, whose first argument R calls x.
.prepared <- function(arguments, name) {
    cohorts <- c("data", "normals")
    if (any(name %in% c("admire", "check", "read_segments"))) {
        cohorts <- c(cohorts, "x")
    }
    if ("seed" %in% names(arguments) && is.null(arguments[["seed"]])) {
        arguments[["seed"]] <- sample.int(.Machine$integer.max, 1L)
    }
    assay <- arguments[["assay"]]
    arguments[["assay"]] <- NULL
    Map(function(x, role) {
        x <- .withRdsRead(x)
        if (isS4(x) && methods::is(x, "MultiAssayExperiment")) {
            return(.experimentOf(x, role %in% cohorts, assay))
        }
        .withAssay(x, assay)
    }, arguments, as.character(names(arguments)))
}

# The engine would read these through rpy2, which must not start inside R.
.withRdsRead <- function(x) {
    isRds <- function(path) {
        is.character(path) && length(path) == 1L &&
            grepl("\\.rds$", path, ignore.case = TRUE, useBytes = TRUE)
    }
    if (isRds(x)) {
        if (!file.exists(x)) .refuse("There is no file ", x, ".")
        return(readRDS(x))
    }
    isSeveral <- !is.object(x) && (is.list(x) || is.character(x))
    if (isSeveral && any(vapply(x, isRds, NA))) {
        return(lapply(x, .withRdsRead))
    }
    x
}

.withAssay <- function(x, assay) {
    if (is.null(assay) || !methods::is(x, "SummarizedExperiment")) {
        return(x)
    }
    assays <- SummarizedExperiment::assays(x, withDimnames = FALSE)
    known <- if (is.character(assay)) names(assays) else seq_along(assays)
    if (length(assay) != 1L || !assay %in% known) {
        .refuse("assay must be one of ", toString(known), ".")
    }
    SummarizedExperiment::assays(x, withDimnames = FALSE) <- assays[assay]
    x
}

# The bar is no message(): a handler that exits would jump over Python's stack.
.progressBar <- function() {
    shown <- 0L
    show <- function(step, share) {
        bar <- strrep("=", round(30 * share))
        line <- sprintf("%s [%-30s] %3.0f%%", step, bar, 100 * share)
        shown <<- max(shown, nchar(line))
        writeLines(c("\r", format(line, width = shown)), stderr(), sep = "")
    }
    clear <- function() {
        if (shown) {
            writeLines(c("\r", strrep(" ", shown), "\r"), stderr(), sep = "")
        }
        shown <<- 0L
    }
    watched <- interactive() || isatty(stderr())
    wanted <- isTRUE(getOption("admireBridge.progress", watched))
    list(show = if (wanted) show, clear = clear)
}
