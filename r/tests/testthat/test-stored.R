# Models and results that version 0.1.0 saved.
stored <- readRDS(test_path("format-1.rds"))
models <- Filter(function(object) inherits(object, "nearfit"), stored)

test_that("saved objects give the tables and facts that they hold", {
  expect_named(stored, c("default", "span", "dates", "binomial", "surface", "vectors", "rd"))
  for (object in stored) {
    held <- unclass(if (inherits(object, "nearfit")) .subset2(object, "curve") else object)
    table <- as.data.frame(object)
    columns <- c("estimate", "se", "lower", "upper", "bandwidth", "count")
    expect_identical(as.list(table[columns]), held[columns])
    expect_identical(object$facts, held$facts)
    expect_output(print(object), paste("kernel:", held$facts$kernel))
  }
  for (object in stored[names(stored) != "surface"]) {
    expect_gt(length(picture(plot(object))), length(picture(graphics::plot.new())))
  }
  expect_identical(round(stored$rd$estimate, 8L), 0.01596694)
  expect_identical(c(confint(stored$rd)), c(stored$rd$lower, stored$rd$upper))
})

test_that("a saved model with a given window predicts the numbers that it did", {
  expect_identical(round(predict(stored$span, data.frame(x = 0.5))[[1L]], 8L), 0.63382231)
  for (model in models[c("span", "dates", "binomial", "surface")]) {
    table <- as.data.frame(model)
    expect_equal(unname(quietly(predict(model, table))), table$estimate)
  }
})

test_that("a saved model with a selected window predicts its old curve to well within the noise", {
  table <- as.data.frame(stored$default)
  predicted <- quietly(predict(stored$default, table))
  expect_lt(mean(abs(predicted - table$estimate)), stored$default$facts$residual_sd / 2)
})

test_that("saved models give intervals at new targets", {
  for (model in models) {
    table <- as.data.frame(model)[2:3, ]
    bounded <- quietly(predict(model, table, interval = "confidence"))
    expect_equal(bounded[, "fit"], quietly(predict(model, table)))
    expect_true(all(bounded[, "lwr"] < bounded[, "upr"]))
  }
})

test_that("the other methods take saved models", {
  skip_if_not_installed("generics")
  for (model in models) {
    expect_equal(unname(fitted(model) + residuals(model)), as.double(model$y))
    expect_output(print(summary(model)), "Residuals")
    expect_identical(generics::tidy(model)$estimate, model$curve$estimate)
    expect_identical(generics::glance(model)$nobs, 120)
    added <- quietly(generics::augment(model, model.frame(model)))
    expect_equal(added$.fitted, unname(quietly(predict(model))))
  }
})

test_that("saved objects have terms, summaries, limits, covariances and pictures", {
  skip_if_not_installed("ggplot2")
  for (object in stored) {
    expect_identical(generics::tidy(object)$term, names(coef(object)))
    expect_output(print(summary(object)), "estimate")
    expect_identical(rownames(confint(object)), names(coef(object)))
  }
  for (object in stored[names(stored) != "vectors"]) {
    expect_identical(rownames(vcov(object)), names(coef(object)))
  }
  for (object in stored[names(stored) != "surface"]) {
    expect_silent(drawing(print(ggplot2::autoplot(object))))
  }
  expect_error(vcov(stored$vectors), "saved by version 0.1")
  expect_error(update(stored$rd), "saved by version 0.1")
})
