# R objects to and from nodes: nested lists of raw vectors with a `type`, which
# any reticulate or rpy2 can carry. exchange.py is the other half.
#
# The Python package sources this very file through rpy2, so it uses nothing
# else of this package, and never reticulate.

.refuse <- function(...) {
    stop(errorCondition(
        paste0(...), class = c("admireInputError", "admireError")
    ))
}

.node <- function(type, ...) {
    Filter(Negate(is.null), list(type = type, ...))
}

.pack <- function(x) {
    if (is.null(x)) {
        .node("null")
    } else if (is.data.frame(x)) {
        .packTable(x, attr(x, "row.names"))
    } else if (inherits(x, "DNAcopy")) {
        .pack(x$output)
    } else if (isS4(x)) {
        .packS4(x)
    } else if (length(dim(x)) > 1L) {
        .packMatrix(x)
    } else if (is.atomic(x)) {
        c(.packColumn(x), .node(NULL, names = .packNames(names(x))))
    } else if (is.list(x)) {
        .packList(x)
    } else {
        .refuseClass(x)
    }
}

.refuseClass <- function(x) {
    .refuse(
        "An object of class ", class(x)[[1L]], " cannot be used. ",
        "Convert it to a GRanges, a data.frame or a matrix."
    )
}

.packS4 <- function(x) {
    # An object from readRDS() does not load the package that defines it.
    home <- attr(class(x), "package")
    if (!home %in% c(".GlobalEnv", loadedNamespaces()) &&
        !requireNamespace(home, quietly = TRUE)) {
        .refuse("A ", class(x), " needs the R package ", home, ". Install it.")
    }
    is <- function(class) methods::is(x, class)
    if (is("AdmireResult")) {
        .packResult(x)
    } else if (is("GenomicRanges")) {
        .packRanges(x)
    } else if (is("SummarizedExperiment")) {
        .packSummarizedExperiment(x)
    } else if (is("ExpressionSet")) {
        .packExperiment(Biobase::exprs(x), Biobase::pData(x))
    } else if (is("DGEList")) {
        c(.packExperiment(x$counts, x$samples), list(counts = .pack(TRUE)))
    } else if (is("EList")) {
        .packExperiment(x$E, if (is.null(x$targets)) list() else x$targets)
    } else if (is("DataFrame")) {
        .packTable(x, rownames(x))
    } else if (is("Rle")) {
        .packColumn(x)
    } else if (is("Matrix") || is("DelayedMatrix")) {
        .packMatrix(x)
    } else {
        .packRangesList(x)
    }
}

.packList <- function(x) {
    isRanges <- function(item) isS4(item) && methods::is(item, "GRanges")
    if (length(x) && all(vapply(x, isRanges, NA))) {
        return(.packRangesList(GenomicRanges::GRangesList(x)))
    }
    .listNode(lapply(x, .pack))
}

.listNode <- function(nodes) {
    .node("list", items = unname(nodes), names = .packNames(names(nodes)))
}

.packStrings <- function(x) {
    # Outside a UTF-8 locale, enc2utf8() would spoil text that is UTF-8 already.
    other <- Encoding(x) == "latin1" | !validUTF8(x)
    x[other] <- enc2utf8(x[other])
    writeBin(x, raw(), useBytes = TRUE)
}

.packNames <- function(names) {
    if (!is.null(names)) .packColumn(names)
}

.packColumn <- function(x) {
    if (isS4(x) && methods::is(x, "Rle")) {
        x <- S4Vectors::decode(x)
    }
    if (is.factor(x)) {
        levels <- levels(x)
        if (anyNA(levels)) {
            return(.packColumn(factor(x, levels[!is.na(levels)])))
        }
        type <- if (is.ordered(x)) "ordered" else "factor"
        .node(type, data = .bytes(x, "integer"), levels = .packStrings(levels))
    } else if (inherits(x, "integer64")) {
        .packColumn(as.double(x))
    } else if (is.logical(x) || (is.numeric(x) && !isS4(x))) {
        .node(typeof(x), data = .bytes(x, typeof(x)))
    } else if (.isRagged(x)) {
        values <- unlist(unname(as.list(x)), use.names = FALSE)
        .node(
            "ragged", data = .bytes(lengths(as.list(x)), "integer"),
            values = .packColumn(if (is.null(values)) logical() else values)
        )
    } else {
        x <- as.character(x)
        levels <- unique(x[!is.na(x)])
        codes <- .bytes(match(x, levels), "integer")
        .node("character", data = codes, levels = .packStrings(levels))
    }
}

.isRagged <- function(x) {
    if (isS4(x)) {
        return(methods::is(x, "AtomicList"))
    }
    is.list(x) && !inherits(x, "POSIXlt") && all(vapply(x, is.atomic, NA))
}

.bytes <- function(x, mode) {
    writeBin(as.vector(unclass(x), mode), raw())
}

.packTable <- function(x, rows = NULL) {
    columns <- .flatColumns(x)
    .node(
        "table", columns = lapply(unname(columns), .packColumn),
        names = .packColumn(as.character(names(columns))),
        rows = .packNames(rows)
    )
}

# A column that is itself a table becomes its columns, as in as.data.frame().
.flatColumns <- function(x) {
    columns <- as.list(x)
    parts <- lapply(seq_along(columns), function(j) {
        if (length(dim(columns[[j]])) != 2L) {
            return(columns[j])
        }
        inner <- .flatColumns(as.data.frame(columns[[j]]))
        name <- names(columns)[[j]]
        if (length(inner) != 1L) name <- sprintf("%s.%s", name, names(inner))
        stats::setNames(inner, name)
    })
    as.list(do.call(c, parts))
}

.packMatrix <- function(x) {
    if (length(dim(x)) != 2L) .refuseClass(x)
    x <- as.matrix(x)
    values <- if (is.double(x) && !is.object(x) && 8 * length(x) > .mostBytes) {
        column <- function(j) as.vector(x[, j])
        .node("double", file = .sendFile(column, ncol(x), 8 * length(x)))
    } else {
        .packColumn(x)
    }
    .node(
        "matrix", values = values, dim = .packColumn(dim(x)),
        rows = .packNames(rownames(x)), names = .packNames(colnames(x))
    )
}

# Larger arrays cross in a temporary file, which the receiver removes.
.mostBytes <- 2^28
.pieceBytes <- 2^24

# The name of a file that holds piece(1) to piece(n), which have `size` bytes.
.sendFile <- function(piece, n, size) {
    path <- tempfile("admire-", tempdir(check = TRUE))
    connection <- file(path, "wb")
    tryCatch(
        for (i in seq_len(n)) suppressWarnings(writeBin(piece(i), connection)),
        finally = close(connection)
    )
    if (file.size(path) != size) {
        unlink(path)
        .refuse(
            "Handing the matrix to the engine needs ", signif(size / 1e9, 2L),
            " GB in ", tempdir(), ". Set TMPDIR to a folder with more room."
        )
    }
    charToRaw(enc2native(path))
}

# The file as a list of raw vectors: writeBin() would copy a single one whole.
.receiveFile <- function(name) {
    path <- rawToChar(name)
    connection <- file(path, "rb")
    on.exit({
        close(connection)
        unlink(path)
    })
    pieces <- seq_len(ceiling(file.size(path) / .pieceBytes))
    lapply(pieces, function(i) readBin(connection, "raw", .pieceBytes))
}

.packSingles <- function(table) {
    pieces <- table[[1L]]
    size <- sum(as.double(lengths(pieces)))
    .node(
        "singles", names = .packNames(names(table)),
        file = .sendFile(function(i) pieces[[i]], length(pieces), size)
    )
}

.packRanges <- function(x) {
    x <- methods::as(x, "GRanges")
    info <- GenomeInfoDb::seqinfo(x)
    .node(
        "ranges",
        places = .packTable(list(
            chrom = GenomeInfoDb::seqnames(x), start = GenomicRanges::start(x),
            end = GenomicRanges::end(x), strand = GenomicRanges::strand(x)
        )),
        columns = .packTable(S4Vectors::mcols(x, use.names = FALSE)),
        names = .packNames(names(x)),
        seqinfo = .packTable(list(
            name = GenomeInfoDb::seqnames(info),
            length = GenomeInfoDb::seqlengths(info),
            circular = GenomeInfoDb::isCircular(info),
            genome = GenomeInfoDb::genome(info)
        ))
    )
}

.packRangesList <- function(x) {
    loadNamespace("GenomicRanges")
    about <- if (methods::is(x, "RaggedExperiment")) {
        SummarizedExperiment::colData(x)
    }
    if (!methods::is(x, "GRangesList")) {
        x <- tryCatch(
            methods::as(x, "GRangesList"), error = function(e) .refuseClass(x)
        )
    }
    if (is.null(about)) about <- S4Vectors::mcols(x, use.names = FALSE)
    .node(
        "grouped", ranges = .packRanges(BiocGenerics::unlist(x, FALSE, FALSE)),
        sizes = .packColumn(S4Vectors::elementNROWS(x)),
        names = .packNames(names(x)),
        samples = .packTable(if (is.null(about)) list() else about)
    )
}

.packSummarizedExperiment <- function(x) {
    if (!length(SummarizedExperiment::assays(x))) {
        .refuse("The ", class(x), " has no assay. Add the values.")
    }
    ranges <- SummarizedExperiment::rowRanges(x)
    .packExperiment(
        SummarizedExperiment::assay(x), SummarizedExperiment::colData(x),
        if (methods::is(ranges, "GenomicRanges")) {
            .packRanges(GenomicRanges::granges(ranges, use.names = FALSE))
        }
    )
}

.packExperiment <- function(values, samples, ranges = NULL) {
    .node(
        "experiment", values = .packMatrix(values),
        samples = .packTable(samples), ranges = ranges
    )
}

# The experiment of a MultiAssayExperiment that `name` gives, or else the one
# that can hold copy number (`isCohort`) or expression, with all of the colData.
.experimentOf <- function(x, isCohort, name = NULL) {
    all <- as.list(MultiAssayExperiment::experiments(x))
    are <- function(class) vapply(all, methods::is, NA, class)
    isRagged <- are("RaggedExperiment")
    isRanged <- are("RangedSummarizedExperiment")
    fits <- if (any(isRagged)) isRagged else isRanged
    if (!isCohort) fits <- !isRagged
    chosen <- if (is.null(name)) all[fits | length(all) == 1L] else all[name]
    if (length(chosen) != 1L || is.null(chosen[[1L]])) {
        .refuse(
            "The MultiAssayExperiment has the experiments ",
            toString(names(all)), ". Say which one to use: with assay in R, ",
            "and otherwise by keeping only that one."
        )
    }
    own <- chosen[[1L]]
    if (methods::is(own, "ExpressionSet")) own <- Biobase::exprs(own)
    if (!isS4(own) || methods::is(own, "DelayedMatrix")) {
        own <- SummarizedExperiment::SummarizedExperiment(as.matrix(own))
    }
    .withPrimaries(own, x, names(chosen))
}

.withPrimaries <- function(experiment, x, name) {
    map <- MultiAssayExperiment::sampleMap(x)
    map <- map[map$assay == name, ]
    primary <- map$primary[match(colnames(experiment), map$colname)]
    own <- SummarizedExperiment::colData(experiment)
    shared <- SummarizedExperiment::colData(x)[primary, , drop = FALSE]
    own[setdiff(names(shared), names(own))] <- shared[
        setdiff(names(shared), names(own))
    ]
    if (anyDuplicated(primary) && is.null(own[["patient"]])) {
        own$patient <- primary
    }
    SummarizedExperiment::colData(experiment) <- own
    # The experiments then share their names. A barcode says more, and stays.
    isBarcode <- startsWith(colnames(experiment), "TCGA")
    if (!anyDuplicated(primary) && !any(isBarcode)) {
        colnames(experiment) <- primary
    }
    experiment
}

# A MultiAssayExperiment that rpy2 hands over, as either of the two.
.asCohort <- function(x) .narrowed(x, TRUE)
.asOther <- function(x) .narrowed(x, FALSE)

.narrowed <- function(x, isCohort) {
    isMulti <- isS4(x) && "MultiAssayExperiment" %in% class(x)
    if (isMulti) .experimentOf(x, isCohort) else x
}

.packResult <- function(x) {
    if (anyDuplicated(names(x))) .refuse("Each cohort needs a name of its own.")
    packOne <- function(table) {
        if (is.raw(table)) {
            return(.node("opaque", data = table))
        }
        if (!is.data.frame(table)) {
            return(.packSingles(table))
        }
        c(.packTable(table), list(types = .packColumn(attr(table, "types"))))
    }
    .node(
        "result", class = .pack(class(x)[[1L]]),
        record = .pack(attr(x, "record")),
        tables = .listNode(lapply(attr(x, "tables"), packOne)),
        cohorts = if (is.list(x)) .listNode(lapply(x, .pack))
    )
}

.unpack <- function(node) {
    if (is.null(node)) {
        return(NULL)
    }
    field <- function(name) .unpack(node[[name]])
    numbers <- function(mode, size = 4L) {
        readBin(node[["data"]], mode, length(node[["data"]]) / size)
    }
    switch(node[["type"]],
        null = NULL,
        opaque = node[["data"]],
        singles = stats::setNames(
            list(.receiveFile(node[["file"]])), field("names")
        ),
        logical = numbers("logical"),
        integer = numbers("integer"),
        double = numbers("double", 8L),
        character = .unpackLevels(node)[numbers("integer")],
        factor = ,
        ordered = structure(
            numbers("integer"), levels = .unpackLevels(node),
            class = unique(c(node[["type"]], "factor"))
        ),
        ragged = .regroup(field("values"), numbers("integer")),
        named = stats::setNames(field("values"), field("names")),
        list = stats::setNames(
            lapply(node[["items"]], .unpack), field("names")
        ),
        matrix = array(
            field("values"), field("dim"), list(field("rows"), field("names"))
        ),
        table = structure(
            lapply(node[["columns"]], .unpack), names = field("names"),
            row.names = if (is.null(node[["rows"]])) {
                .set_row_names(field("size"))
            } else {
                make.unique(field("rows"))
            },
            types = field("types"), class = "data.frame"
        ),
        ranges = .asGRanges(field("table"), field("seqinfo"), field("names")),
        result = .unpackResult(field("class"), field("slots"), field("cohorts"))
    )
}

.unpackResult <- function(class, slots, cohorts) {
    listed <- if (!is.null(cohorts)) list(cohorts, names = names(cohorts))
    do.call(methods::new, c(class, listed, slots))
}

.unpackLevels <- function(node) {
    strings <- readBin(node[["levels"]], "character", .unpack(node[["count"]]))
    if (!is.null(node[["utf8"]])) Encoding(strings) <- "UTF-8"
    strings
}

.regroup <- function(values, sizes) {
    groups <- seq_along(sizes)
    unname(split(values, factor(rep(groups, sizes), groups)))
}

# `table` has the 1-based, closed columns chrom, start and end. `seqinfo` may
# have a column `alias`, with the names that the table uses for the sequences.
.asGRanges <- function(table, seqinfo = NULL, names = NULL) {
    .refuseFarPositions(pmax(table[["start"]], table[["end"]]))
    .refuseFarPositions(as.double(seqinfo[["length"]]))
    chrom <- table[["chrom"]]
    if (!is.factor(chrom)) chrom <- factor(chrom, unique(chrom))
    at <- match(levels(chrom), seqinfo[["alias"]])
    levels(chrom)[!is.na(at)] <- seqinfo[["name"]][at[!is.na(at)]]
    all <- union(seqinfo[["name"]], levels(chrom))
    known <- match(all, seqinfo[["name"]])
    fact <- function(name, mode) as.vector(seqinfo[[name]], mode)[known]
    ranges <- GenomicRanges::GRanges(
        structure(
            match(levels(chrom), all)[chrom], levels = all, class = "factor"
        ),
        IRanges::IRanges(table[["start"]], table[["end"]], names = names),
        table[["strand"]],
        seqinfo = GenomeInfoDb::Seqinfo(
            as.character(all), fact("length", "integer"),
            fact("circular", "logical"), fact("genome", "character")
        )
    )
    others <- !names(table) %in% c("chrom", "start", "end", "strand")
    S4Vectors::mcols(ranges) <- S4Vectors::new2(
        "DFrame", listData = as.list(table)[others], nrows = nrow(table)
    )
    ranges
}

.refuseFarPositions <- function(positions) {
    far <- positions[which(positions > .Machine$integer.max)]
    if (length(far)) {
        .refuse(
            "A GRanges holds positions up to 2,147,483,647, R's largest ",
            "integer, and ", length(far), " here are larger (",
            toString(sprintf("%.0f", utils::head(far, 3L))), "). ",
            "Use the table in place of ranges, or split the chromosome."
        )
    }
}
