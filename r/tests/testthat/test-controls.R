codes <- function(...) as.integer(interaction(...))

test_that("covariates are expanded and named as lm's are", {
  d <- panel()
  for (right in c(~z, ~ z * kind + state, ~ poly(z, 2) + I(w > 1), ~ splines::ns(year, 3):w)) {
    design <- model.matrix(right, d)[, -1L, drop = FALSE]
    model <- quietly(nearfit(y ~ x, d, covariates = right))
    expect_named(coef(model), colnames(design))
    expect_same(model$curve, quietly(nearfit_xy(d$x, d$y, covariates = design)))
  }
})

test_that("covariates may be values, or all the other variables", {
  d <- panel()
  expected <- coef(nearfit(y ~ x, d, w, covariates = ~ z + kind, absorb = ~state))
  expect_equal(expected, c(z = 2, kindb = 1, kindc = 0), tolerance = 0.05)
  expect_identical(coef(nearfit(y ~ x, d, w, covariates = ~ . - year, absorb = state)), expected)
  given <- d[c("z", "kind")]
  expect_identical(coef(nearfit(y ~ x, d, w, covariates = given, absorb = state)), expected)
  vectors <- nearfit_xy(d$x, d$y, weights = d$w, covariates = given, absorb = d$state)
  expect_identical(coef(vectors), expected)
  expect_named(coef(nearfit(y ~ x, d, covariates = z)), "z")
  expect_named(coef(nearfit(y ~ x, d, covariates = cbind(z, w^2))), c("z", "covariate2"))
  expect_named(coef(nearfit(y ~ x, d, covariates = data.frame(x = z))), "x")
  expect_named(coef(nearfit_xy(d$x, d$y, covariates = d$z)), "covariate1")
  expect_null(nearfit(y ~ x, d, covariates = ~1)$coefficients)
})

test_that("absorb and cluster take labels of any type, and their crossings", {
  d <- panel()
  model <- nearfit(y ~ x, d,
    covariates = ~z, absorb = ~ kind:state + year, cluster = ~ state + year
  )
  by_codes <- nearfit_xy(d$x, d$y,
    covariates = d["z"], absorb = cbind(codes(d$kind, d$state), codes(d$year)),
    cluster = d[c("state", "year")]
  )
  expect_alike(model$curve, by_codes)
  expect_false(isTRUE(all.equal(confint(model), confint(update(model, cluster = ~state)))))
  crossed <- nearfit(y ~ x, d, cluster = ~ state:kind)
  expect_alike(crossed$curve, nearfit_xy(d$x, d$y, cluster = codes(d$state, d$kind)))
})

test_that("subset and na.action reach every control, and unused levels go", {
  d <- panel()
  d$z[1L] <- d$state[2L] <- d$year[3L] <- d$w[4L] <- NA
  d$kind[1:5] <- c("b", "b", "b", "b", NA)
  model <- nearfit(y ~ x, d, w, !kind %in% "a", na.exclude,
    covariates = ~ z + kind, absorb = ~ state:I(w > 1), cluster = ~ year + state
  )
  kept <- droplevels(na.omit(d[!d$kind %in% "a", ]))
  expect_equal(model$curve, quietly(update(model, data = kept, subset = NULL))$curve)
  expect_named(coef(model), c("z", "kindc"))
  expect_identical(unname(which(is.na(residuals(model)))), 1:5)
  expect_error(update(model, na.action = na.fail), "missing values")
  expect_warning(nearfit(y ~ x, d, subset = kind == "a", covariates = ~kind), "kind is constant")
})

test_that("fitted values are the whole model's, and predictions are at the controls' means", {
  d <- panel()
  model <- nearfit(y ~ x, d, covariates = ~ z + kind)
  design <- scale(model.matrix(~ z + kind, d)[, -1L], scale = FALSE)
  expect_equal(fitted(model), predict(model) + drop(design %*% coef(model)))
  expect_equal(unname(fitted(model) + residuals(model)), d$y)
  expect_identical(predict(model, d["x"]), predict(model, d))
  expect_equal(summary(model)$residuals, unname(residuals(model)))
  skip_if_not_installed("generics")
  expect_equal(with(generics::augment(model), .fitted + .offset + .resid), d$y)
})

test_that("a saved model with controls predicts in another session", {
  d <- panel()
  model <- nearfit(y ~ x, d, covariates = ~ poly(z, 2) + kind, absorb = ~ state + year)
  calls <- expression(predict(d, 1:2 / 3, interval = "confidence"), fitted(d), confint(d, , 0.8))
  expect_identical(after_reading(model, calls), lapply(calls, eval, list(d = model)))
})

test_that("coefficients are printed and tidied, for groups and responses too", {
  d <- panel()
  model <- nearfit(y ~ x, d, covariates = ~ z + kind)
  expect_output(print(model), "Coefficients:.*kindc")
  expect_output(print(summary(model)), "Coefficients:.*kindc")
  expect_identical(confint(model, level = 0.8), confint(update(model, level = 0.8)))
  expect_identical(confint(update(model, intervals = "none")), confint(model))
  expect_error(confint(nearfit(y ~ x, d), parametric = TRUE), "only a fit with covariates")
  apart <- update(model, covariates = ~z, by = ~kind)
  alone <- update(apart, by = NULL, subset = kind == "b")
  expect_identical(coef(apart)[["b: z"]], coef(alone)[["z"]])
  both <- update(model, cbind(y, w) ~ .)
  expect_equal(coef(both)[, "y"], coef(model))
  expect_equal(confint(both)["y: z", ], confint(model)["z", ])
  skip_if_not_installed("generics")
  tidied <- generics::tidy(model, parametric = TRUE)
  expect_named(tidied, c("term", "estimate", "std.error", "conf.low", "conf.high", "p.value"))
  expect_identical(generics::tidy(model)$estimate, model$curve$estimate)
  rate <- nearfit(rpois(600L, exp(z)) ~ x, d, family = poisson, covariates = ~z)
  ratios <- generics::tidy(rate, parametric = TRUE, exponentiate = TRUE)
  expect_identical(ratios$conf.low, exp(confint(rate)[[1L]]))
})

test_that("an adjusted curve is drawn among its binned means, and not the rows", {
  d <- panel()
  model <- nearfit(y ~ x, d, covariates = ~z, absorb = ~state)
  expect_identical(picture(plot(model)), picture(plot(model$curve, xlab = "x")))
  expect_false(identical(picture(plot(model)), picture(plot(model, points = FALSE))))
  expect_error(plot(update(model, cbind(y, w) ~ .), points = TRUE), "several responses")
  skip_if_not_installed("ggplot2")
  layer <- ggplot2::geom_smooth(
    method = nearfit, formula = y ~ x, method.args = list(covariates = ~z, absorb = ~state)
  )
  mapping <- ggplot2::aes(x, y, z = z, state = state, group = 1)
  # ggplot2 warns that the curve has no z.
  drawn <- suppressWarnings(ggplot2::layer_data(ggplot2::ggplot(d, mapping) + layer))
  expect_equal(drawn$y, unname(predict(model, drawn["x"])))
})

test_that("what controls cannot mean is refused", {
  d <- panel()
  refused <- function(pattern, ...) {
    expect_error(nearfit(y ~ x, d, ...), pattern, class = "nearfit_error")
  }
  refused("without a response", covariates = y ~ z)
  refused("I\\(z\\^2\\)", covariates = ~ z^2)
  refused("offset", covariates = ~ z + offset(w))
  refused("z \\| state", covariates = ~ z | state)
  refused("without quotes", covariates = "z")
  refused("without quotes", absorb = "state")
  refused("absorb takes variables", absorb = ~ state * year)
  refused("cluster", cluster = ~ state + year + kind)
  expect_error(nearfit(y ~ x, wave(1001L), covariates = ~ factor(z)), "1001 levels.*absorb")
  refused("robust", covariates = ~z, robust = 2)
  expect_error(nearfit_xy(d$x, d$y, covariates = ~z), "covariates must be")
  expect_error(nearfit_xy(d$x, d$y, absorb = list(1:3, 1:4)), "absorb needs columns of one length")
})
