suppressPackageStartupMessages(library(SummarizedExperiment))

# Tests run inside the package's namespace, which finds base R's first.
split <- S4Vectors::split

cohort <- simulateCohort(samples = 30, probes = 1500, chromosomes = 3, seed = 1)
segments <- cohort$data
study <- simulateExpression(genes = 400, samples = 12, seed = 1)
# Under this name the patients pair the samples only on request.
names(colData(study))[names(colData(study)) == "patient"] <- "pair"

quickAdmire <- function(x, ...) admire(x, resamples = 10, seed = 1, ...)
eventsOf <- function(x, ...) as.data.frame(quickAdmire(x, ...))
quickTest <- function(...) twilightTest(..., permutations = 100, seed = 1)
genesOf <- function(...) as.data.frame(quickTest(...))

cnv <- quickAdmire(segments)
events <- as.data.frame(cnv)
tested <- quickTest(study, "group")
genes <- as.data.frame(tested)

# The environment of an R process that has no engine but one below `home`.
withoutEngine <- function(home = tempfile()) {
    c(
        callr::rcmd_safe_env(), RETICULATE_PYTHON = "", R_USER_DATA_DIR = home,
        PATH = paste(R.home("bin"), "/usr/bin", "/bin", sep = ":")
    )
}
