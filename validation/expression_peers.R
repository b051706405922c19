# The peers of validation/expression_errors.py, each as its manual advises.
# Rscript expression_peers.R OUTPUT PEER... reads studies from the standard input.

suppressPackageStartupMessages(library(limma))

moderated <- function(fit, tested) {
    topTable(eBayes(fit, trend = TRUE), tested, Inf, sort.by = "none")$adj.P.Val
}
plain <- function(values, group, ...) {
    moderated(lmFit(values, model.matrix(~group), ...), 2:nlevels(group))
}
fromCounts <- function(values, group, test) {
    counts <- edgeR::DGEList(values, group = group)
    kept <- edgeR::filterByExpr(counts)
    counts <- edgeR::calcNormFactors(counts[kept, , keep.lib.sizes = FALSE])
    replace(rep(1, nrow(values)), kept, test(counts, model.matrix(~group)))
}

peers <- list(
    "limma" = function(values, group, other) plain(values, group),
    "limma, group weights" = function(values, group, other) {
        design <- model.matrix(~group)
        plain(values, group, weights = arrayWeights(values, design, var.group = group))
    },
    "limma, patient means" = function(values, group, other) {
        plain(avearrays(values, other), group[!duplicated(other)])
    },
    "limma, paired" = function(values, group, other) {
        moderated(lmFit(values, model.matrix(~ group + other)), 2)
    },
    "limma, interaction" = function(values, group, other) {
        moderated(lmFit(values, model.matrix(~ group * other)), 4)
    },
    "sva" = function(values, group, other) {
        design <- model.matrix(~group)
        capture.output(found <- sva::sva(values, design, design[, 1, drop = FALSE]))
        moderated(lmFit(values, cbind(design, if (found$n.sv) found$sv)), 2)
    },
    "voom" = function(values, group, other) {
        fromCounts(values, group, function(counts, design) {
            fit <- eBayes(lmFit(voom(counts, design), design))
            topTable(fit, 2, Inf, sort.by = "none")$adj.P.Val
        })
    },
    "edgeR" = function(values, group, other) {
        fromCounts(values, group, function(counts, design) {
            counts <- edgeR::estimateDisp(counts, design, tagwise = FALSE)
            test <- edgeR::glmQLFTest(edgeR::glmQLFit(counts, design), 2)
            p.adjust(test$table$PValue, "BH")
        })
    }
)

arguments <- commandArgs(trailingOnly = TRUE)
input <- file("stdin", "rb")
output <- file(arguments[[1]], "w")
numbers <- function(n) readBin(input, "double", n)
set.seed(1)
while (length(size <- numbers(2))) {
    values <- matrix(numbers(prod(size)), size[[1]], byrow = TRUE)
    real <- numbers(size[[1]]) == 1
    group <- factor(numbers(size[[2]]))
    other <- factor(numbers(size[[2]]))
    for (peer in arguments[-1]) {
        called <- peers[[peer]](values, group, other) <= 0.05
        cat(peer, sum(called & !real), sum(called & real), sum(real), sep = "\t", file = output)
        cat("\n", file = output)
    }
}
close(output)
