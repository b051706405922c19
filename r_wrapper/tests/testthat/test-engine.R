faultOfEngine <- function(env) {
    callr::r(function() {
        tryCatch(
            admireBridge::engineInfo(), admireEngineError = conditionMessage
        )
    }, env = env)
}

test_that("a missing engine says how to install it", {
    expect_match(faultOfEngine(withoutEngine()), "not installed.*installEngine")
    absent <- c(RETICULATE_PYTHON = tempfile())
    expect_match(faultOfEngine(absent), "does not load.*installEngine")
})

test_that("an engine of another version is refused", {
    folder <- withr::local_tempdir()
    writeLines("__version__ = '99.0'", file.path(folder, "admire_bridge.py"))
    expect_match(
        faultOfEngine(c(PYTHONPATH = folder)), "has 99.0.*installEngine"
    )
})

test_that("the engine comes from a path or a git URL, never by name", {
    expect_error(installEngine("admire-bridge"), "path.*git URL")
    expect_error(installEngine(".", "no-such-python"), "3.11 or later")
    expect_identical(
        .requirement("https://example.org/a.git@v1"),
        "git+https://example.org/a.git@v1"
    )
    expect_identical(
        .requirement("git@example.org:lab/a.git"),
        "git+ssh://git@example.org/lab/a.git"
    )
})
