# Installing and finding the Python engine.

.engine <- new.env(parent = emptyenv())

#' Install the Python engine
#'
#' `installEngine()` installs the Python package admire-bridge into a virtual
#' environment of its own, where every later R session finds it. An earlier
#' installation is replaced only when the new one works. `engineInfo()` starts
#' the engine, and says which it is.
#'
#' @details
#' The engine is looked for in the first of these that there is:
#'
#' 1. the Python that reticulate has started in this session;
#' 2. the Python that the environment variable `RETICULATE_PYTHON` names;
#' 3. the environment that `installEngine()` made, below
#'    `tools::R_user_dir("admireBridge")`;
#' 4. the environment of the command `admire` on the `PATH`.
#'
#' It must have the same version as this package.
#'
#' @param source The path of a checkout or wheel of admire-bridge, or its git
#'   URL, which may end in `@` and a tag.
#' @param python The Python to make the environment with: 3.11 or later, with a
#'   shared library.
#' @return `installEngine()`: the path of the environment's Python, invisibly.
#'   `engineInfo()`: a list of the engine's `version` and its `python`.
#' @examples
#' if (interactive()) installEngine(readline("Path or git URL: "))
#' engineInfo()
#' @export
installEngine <- function(source, python = "python3") {
    requirement <- .requirement(source)
    prefix <- .runPython(python, c("-c", .prefixIfSuitable), paste0(
        "'", python, "' is not a Python 3.11 or later with a shared library. ",
        "Name one with the argument python."
    ))
    # R's library path leads to the system's libpython, which breaks any other.
    own <- file.path(utils::tail(prefix, 1L), "lib")
    libraries <- Filter(nzchar, c(own, Sys.getenv("LD_LIBRARY_PATH")))
    withr::local_envvar(LD_LIBRARY_PATH = paste(libraries, collapse = ":"))
    .installWith(python, requirement)
}

.installWith <- function(python, requirement) {
    earlier <- .ownEnvironment()
    dir.create(.engineHome(), showWarnings = FALSE, recursive = TRUE)
    new <- tempfile("engine-", .engineHome())
    on.exit(if (!identical(.ownEnvironment(), new)) unlink(new, TRUE))
    .runPython(python, c("-m", "venv", new), "Python's module venv failed.")
    own <- .pythonIn(new)
    message("Installing the engine and the libraries that it needs ...")
    .runPython(
        own, c("-m", "pip", "install", "--quiet", requirement),
        paste0("pip could not install ", requirement, ".")
    )
    .checkVersion(utils::tail(n = 1L, .runPython(
        own, c("-P", "-c", "import admire_bridge as a; print(a.__version__)"),
        paste0(requirement, " is not admire-bridge.")
    )), requirement)
    writeLines(basename(new), .enginePointer())
    .finishInstalling(earlier, own)
}

#' @rdname installEngine
#' @export
engineInfo <- function() {
    .bridge()
    .engine$info
}

.prefixIfSuitable <- paste(
    "import os, sys, sysconfig; print(sys.base_prefix);",
    "flags = sysconfig.get_config_vars('Py_ENABLE_SHARED', 'PYTHONFRAMEWORK');",
    "conda = os.path.isdir(sys.base_prefix + '/conda-meta');",
    "shared = any(flags) or conda or sys.platform == 'win32';",
    "sys.exit(sys.version_info < (3, 11) or not shared)"
)

.finishInstalling <- function(earlier, python) {
    message("The engine is installed in ", dirname(dirname(python)), ".")
    unlink(earlier, recursive = TRUE)
    if (nzchar(Sys.getenv("RETICULATE_PYTHON"))) {
        message("RETICULATE_PYTHON names another Python. Unset it.")
    }
    if (reticulate::py_available()) {
        message("Python is running already. Restart R to use the new engine.")
    }
    invisible(python)
}

# A bare name would make pip fetch whatever a stranger has published under it.
.requirement <- function(source) {
    if (is.character(source) && length(source) == 1L && !is.na(source)) {
        if (file.exists(source)) {
            return(normalizePath(source))
        }
        url <- sub("^([\\w.-]+@[\\w.-]+):", "ssh://\\1/", source, perl = TRUE)
        if (grepl("^(git\\+)?(https?|ssh|git|file)://", url)) {
            return(sub("^(git\\+)?", "git+", url))
        }
    }
    .refuse(
        "source must be the path of a checkout or wheel of admire-bridge, ",
        "or its git URL, not ", deparse1(source), "."
    )
}

.runPython <- function(python, arguments, failure) {
    log <- tempfile()
    on.exit(unlink(log))
    status <- if (nzchar(Sys.which(python))) {
        system2(python, shQuote(arguments), stdout = log, stderr = log)
    }
    output <- if (file.exists(log)) readLines(log, warn = FALSE)
    if (!identical(status, 0L)) {
        lines <- c(failure, utils::tail(output, 20L))
        .engineFault(paste(lines, collapse = "\n"))
    }
    output
}

.engineFault <- function(...) {
    stop(errorCondition(
        paste0(...), class = c("admireEngineError", "admireError")
    ))
}

.engineHome <- function() tools::R_user_dir("admireBridge")

.enginePointer <- function() file.path(.engineHome(), "current")

.ownEnvironment <- function() {
    name <- if (file.exists(.enginePointer())) readLines(.enginePointer())
    file.path(.engineHome(), grep("^engine-\\w+$", name, value = TRUE))
}

.pythonIn <- function(environment) {
    isUnix <- .Platform$OS.type == "unix"
    file.path(environment, if (isUnix) "bin/python" else "Scripts/python.exe")
}

.howToInstall <- paste(
    "Run installEngine(source), where source is the path or the git URL of",
    "admire-bridge"
)

# Python starts only once in a session, so never with a guess.
.choosePython <- function() {
    if (reticulate::py_available() || nzchar(Sys.getenv("RETICULATE_PYTHON"))) {
        return(invisible())
    }
    command <- Filter(nzchar, Sys.which("admire"))
    homes <- c(.ownEnvironment(), dirname(dirname(normalizePath(command))))
    found <- Filter(file.exists, .pythonIn(homes))
    if (!length(found)) {
        .engineFault(
            "The Python engine is not installed. ", .howToInstall,
            "; or set RETICULATE_PYTHON to a Python that has it."
        )
    }
    # use_python() would yield to a pyproject.toml in the working directory.
    withr::local_envvar(RETICULATE_PYTHON = found[[1L]])
    reticulate::py_available(initialize = TRUE)
}

.checkVersion <- function(version, where) {
    own <- as.character(utils::packageVersion("admireBridge"))
    if (!identical(version, own)) {
        .engineFault(
            "admireBridge ", own, " needs the engine ", own, ", but ", where,
            " has ", version, ". ", .howToInstall, " ", own, ", and restart R."
        )
    }
}

# The engine's module r_calls.
.bridge <- function() {
    if (is.null(.engine$bridge)) {
        .choosePython()
        package <- tryCatch(
            reticulate::import("admire_bridge"), error = .missingEngine
        )
        python <- reticulate::py_config()$python
        .checkVersion(package$`__version__`, python)
        .engine$info <- list(version = package$`__version__`, python = python)
        .engine$bridge <- tryCatch(
            reticulate::import("admire_bridge.api.r.calls"),
            error = .missingEngine
        )
    }
    .engine$bridge
}

.missingEngine <- function(cause) {
    python <- if (reticulate::py_available()) reticulate::py_config()$python
    .engineFault(
        "The engine does not load in ", c(python, "the chosen Python")[[1L]],
        ": ", trimws(conditionMessage(cause)), "\n", .howToInstall,
        ", unset RETICULATE_PYTHON and restart R; or install admire-bridge ",
        "into that Python with pip."
    )
}
