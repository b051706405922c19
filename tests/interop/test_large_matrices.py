import numpy as np

import admire_bridge as ab


def test_a_large_matrix_crosses_in_files_and_the_result_stands_alone(rscript, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    code = """
    set.seed(1)
    x <- matrix(rnorm(3000 * 12, sd = 0.2), 3000)
    x[1000:1040, 1:8] <- x[1000:1040, 1:8] + 1
    x[5, 2] <- NA
    markers <- data.frame(chrom = rep(1:3, each = 1000), pos = 1:1000 * 1e4)
    run <- function() admire(x, markers = markers, resamples = 0, seed = 1)
    plain <- run()

    utils::assignInNamespace(".mostBytes", 1000, "admireBridge")
    utils::assignInNamespace(".pieceBytes", 50000, "admireBridge")
    scratch <- reticulate::import("admire_bridge.runtime.scratch")
    scratch$MOST_BYTES_IN_MEMORY <- 1000L
    saveRDS(run(), "result.rds")
    large <- readRDS("result.rds")
    saveResult(plain, "plain")
    saveResult(large, "large")
    cat(lengths(large@tables[["cohort/values.parquet"]]$value), nrow(as.data.frame(large)) > 0)
    cat("", length(list.files(Sys.getenv("TMPDIR"), "^admire-", recursive = TRUE)))
    """
    printed = rscript(code, tmp_path, TMPDIR=str(temporary))
    assert printed.split() == ["50000", "50000", "44000", "TRUE", "0"]
    for name in ("events.tsv", "targets.tsv", "event_amplitudes.tsv", "target_calls.tsv"):
        assert (tmp_path / "large" / name).read_text() == (tmp_path / "plain" / name).read_text()
    plain, large = (ab.load(tmp_path / name).cohort.profiles.values for name in ("plain", "large"))
    np.testing.assert_array_equal(plain, large)
