pupils <- local({
  set.seed(1)
  n <- 1500
  d <- data.frame(x = runif(n, -1, 1), age = rnorm(n), kind = factor(sample(letters[1:3], n, TRUE)))
  d$school <- sample(30, n, TRUE)
  d$y <- d$x + (d$x >= 0) + sin(d$school) + rnorm(n)
  d$age[1:100] <- NA
  d$y[101:120] <- NA
  d
})

test_that("balance takes a formula, and its missing values drop no row of the estimate", {
  jump <- nearfit_rd(y ~ x, pupils, subset = school > 2, balance = ~ age + kind)
  expect_equal(jump$upper, nearfit_rd(y ~ x, pupils, subset = school > 2)$upper)
  expect_equal(jump$balance$covariate, c("age", "kindb", "kindc"))
  used <- pupils[pupils$school > 2 & !is.na(pupils$y), ]
  expect_equal(jump$balance$upper[1L], nearfit_rd(age ~ x, used)$upper)
  vectors <- nearfit_rd(used$x, used$y, balance = used[c("age", "kind")])
  expect_equal(vectors$facts$balance_p_value, jump$facts$balance_p_value)
})

test_that("the summary reads as a paper", {
  text <- capture.output(print(nearfit_rd(y ~ x, pupils, balance = ~age, density = TRUE)))
  titles <- grep("^[$]", text, value = TRUE)
  expect_equal(sub(",.*", "", titles), c("$sides", "$density", "$balance"))
  expect_match(titles[3L], "the jump in each covariate (p = ", fixed = TRUE)
})

test_that("tidy reaches each table", {
  skip_if_not_installed("generics")
  jump <- nearfit_rd(y ~ x, pupils, by = kind, absorb = school, placebo = TRUE, donut = 0.05)
  placebo <- generics::tidy(jump, component = "placebo")
  expect_equal(placebo$conf.high, jump$placebo$upper)
  expect_equal(nrow(placebo), 18L)
  expect_equal(generics::tidy(jump, component = "donut")$radius, rep(0.05, 3L))
  difference <- generics::tidy(jump, component = "difference")
  expect_equal(difference$p.value, jump$facts$difference_p_value)
  expect_error(generics::tidy(jump, component = "balance"), "component must be")
})

test_that("a series of dates has serial errors, placebos and donuts", {
  set.seed(2)
  d <- data.frame(day = as.Date("2020-01-01") + -300:299, y = c(arima.sim(list(ar = 0.7), 600)))
  start <- as.Date("2020-01-01")
  week <- as.difftime(7, units = "days")
  expect_warning(
    jump <- nearfit_rd(y ~ day, d, cutoff = start, placebo = start - 150, donut = week),
    "serially correlated"
  )
  expect_equal(jump$placebo$cutoff, start - 150)
  expect_equal(as.numeric(jump$donut$radius, units = "days"), 7)
  expect_equal(nearfit_rd(y ~ day, d, cutoff = start, time = day)$facts$variance, "hac")
})
