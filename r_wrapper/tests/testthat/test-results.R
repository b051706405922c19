test_that("results are read in a new R process, even without an engine", {
    path <- withr::local_tempfile(fileext = ".rds")
    saveRDS(list(cnv, tested), path)
    seen <- callr::r(function(path) {
        both <- readRDS(path)
        list(
            utils::capture.output(both[[1L]]), as.data.frame(both[[2L]]),
            admireBridge::cnvEvents(both[[1L]])
        )
    }, list(path), env = withoutEngine())
    expect_identical(seen, list(capture.output(cnv), genes, cnvEvents(cnv)))
})

test_that("a result that went through R saves the same files", {
    for (result in list(cnv, tested)) {
        first <- saveResult(result, tempfile(), report = FALSE)
        loaded <- unserialize(serialize(loadResult(first), NULL))
        expect_identical(as.data.frame(loaded), as.data.frame(result))
        second <- saveResult(loaded, tempfile(), report = FALSE)
        sums <- tools::md5sum(file.path(c(first, second), "run.json"))
        expect_identical(sums[[1L]], sums[[2L]])
    }
})

test_that("plots reach the device and files", {
    path <- withr::local_tempfile(fileext = ".png")
    withr::with_png(path, plot(tested, "volcano"))
    pixels <- png::readPNG(path)
    expect_gt(sum(pixels[, , 1L] - pixels[, , 3L] > 0.3), 100L)
    pdf <- exportPlot(tested, "scores", tempfile(fileext = ".pdf"))
    expect_identical(readChar(pdf, 4L, useBytes = TRUE), "%PDF")
    expect_error(plot(tested, "pie"), "volcano", class = "admireInputError")
})

test_that("accessors name what they take", {
    expect_error(cnvEvents(tested), "CnvResult, not TwilightResult")
    expect_error(resultTable(tested, "events"), "has the tables genes")
})
