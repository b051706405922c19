# These need no Bioconductor, so they also run on an R without it.
python <- reticulate::import("admire_bridge.interop.exchange", convert = FALSE)
throughPython <- function(x) {
    .unpack(reticulate::py_to_r(python$pack(python$unpack(.pack(x)))))
}

test_that("random tables come back as they went", {
    withr::local_seed(1)
    words <- c("a", "", "NA", "M\u00fcller", "\u80bf\u7624", "a\tb\n", "'\"\\")
    for (n in c(0L, 1L, sample(50L, 30L))) {
        draw <- function(...) {
            values <- c(..., NA)
            values[sample(length(values), n, replace = TRUE)]
        }
        table <- data.frame(
            real = draw(rnorm(5L), Inf, -Inf, 3e9, 5e-324),
            whole = draw(0L, .Machine$integer.max, -.Machine$integer.max),
            flag = draw(TRUE, FALSE), text = draw(words),
            group = factor(draw(words), rev(words)),
            rank = ordered(draw("low", "high"), c("low", "high"))
        )
        expect_true(identical(throughPython(table), table))
    }
})

test_that("text keeps its meaning in any encoding and locale", {
    text <- c("M\u00fcller", "\u00e9")
    expect_identical(throughPython(iconv(text, "UTF-8", "latin1")), text)
    unmarked <- text
    Encoding(unmarked) <- "unknown"
    back <- withr::with_locale(c(LC_CTYPE = "C"), throughPython(unmarked))
    expect_identical(back, text)
})

test_that("a matrix keeps its layout and names", {
    values <- matrix(c(1:5, NA) / 3, 2L, dimnames = list(c("a", "b"), 1:3))
    expect_identical(as.matrix(throughPython(values)), values)
})
