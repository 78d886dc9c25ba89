library(testthat)
library(nearfit)

test_check("nearfit")
