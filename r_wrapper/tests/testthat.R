library(testthat)
library(admireBridge)

test_check("admireBridge")
