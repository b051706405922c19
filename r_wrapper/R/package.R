#' Recurrent copy-number events and differential expression
#'
#' Start with [installEngine()], then [admire()] or [twilightTest()].
#'
#' @section Conditions:
#' Bad input raises an `admireInputError`, and a missing or mismatched engine an
#' `admireEngineError`; both are an `admireError`. The engine's warnings have
#' the class `admireWarning`. Their text is that of Python and the shell, so an
#' option appears as `sample_sheet` or `--sample-sheet` for R's `sampleSheet`.
#'
#' @section Progress:
#' A step that takes more than a second shows a bar at the console.
#' `options(admireBridge.progress = TRUE)` shows it in scripts too, and `FALSE`
#' nowhere.
#'
#' @keywords internal
"_PACKAGE"
