d <- transform(wave(900L), g = c("north", "east", "south"), half = z > 0.5)
d <- transform(d, y = y + (g == "east") * (x >= 0.5), date = as.Date("2020-01-01") + 999 * x)
d$n <- 5L
d$k <- stats::rbinom(nrow(d), d$n, stats::plogis(d$y))
parts <- split(d, d$g)[unique(d$g)]

stacked <- function(tables) {
  `row.names<-`(do.call(rbind, unname(tables)), NULL)
}

FITS <- list(
  quote(nearfit(y ~ x, d)),
  quote(nearfit(y ~ x, d, span = 0.5, weights = w, intervals = "none")),
  quote(nearfit(y ~ x, d, bandwidth = 0.3, cluster = round(40 * z), subset = w < 1.9)),
  quote(nearfit(y ~ date, d, deriv = 1, per = as.difftime(1, units = "weeks"), bandwidth = "cv")),
  quote(nearfit(k ~ x, d, family = binomial, trials = n, grid = 7)),
  quote(nearfit(y ~ x, d, quantile = c(0.2, 0.7), span = 0.6, grid = 7)),
  quote(nearfit(cbind(y, z) ~ x, d, span = 0.6, grid = 7)),
  quote(nearfit(y ~ x + z, d, span = 0.6, grid = c(3, 4)))
)

for (call in FITS) {
  test_that(paste("each group equals its fit alone:", deparse1(call)), {
    skip_if_not_installed("generics")
    alone <- lapply(parts, function(part) quietly(eval(call, list(d = part))))
    call$by <- ~g
    model <- quietly(eval(call))
    each <- function(method) lapply(alone, method)
    tidied <- as.data.frame(generics::tidy(model))
    expect_identical(names(tidied)[1L], "g")
    for (label in names(alone)) {
      own <- `row.names<-`(tidied[tidied$g == label, -1L], NULL)
      expected <- as.data.frame(generics::tidy(alone[[label]]))
      expect_equal(own[names(own) != "term"], expected[names(expected) != "term"])
      rows <- row.names(alone[[label]]$model)
      expect_equal(as.matrix(residuals(model))[rows, ], drop(residuals(alone[[label]])))
      added <- quietly(generics::augment(model, d))[row.names(d) %in% rows, ]
      expect_equal(added, quietly(generics::augment(alone[[label]], d[rows, ])), ignore_attr = TRUE)
    }
    expect_equal(sigma(model), unlist(each(sigma))[model$groups$g])
    expect_equal(df.residual(model), unlist(each(df.residual))[model$groups$g])
    expect_identical(nobs(model), sum(unlist(each(nobs))))
    glanced <- generics::glance(model)
    expect_identical(glanced$nobs, as.double(unlist(each(nobs))[glanced$g]))
    expect_output(print(summary(model)), "groups: 3.*north")

    new <- d[c(5L, 1L, 9L, 2L), ]
    ours <- quietly(predict(model, new, se.fit = TRUE))
    for (i in seq_len(nrow(new))) {
      expected <- quietly(predict(alone[[new$g[i]]], new[i, ], se.fit = TRUE))
      expect_equal(lapply(ours, function(v) c(as.matrix(v)[i, ])), lapply(expected, c),
        ignore_attr = TRUE
      )
    }
  })
}

test_that("labels come back as they were, under their own names", {
  id <- rep_len(c(3L, 1L, 2L), nrow(d))
  kinds <- list(
    id, id / 7, id > 1L, c("\u00e9", "", "NA")[id], factor(id, 4:0), ordered(id, 3:1),
    addNA(factor(id, 1:2)), as.Date("2020-01-01") + id, as.difftime(id, units = "mins"),
    as.POSIXct("2020-01-01", tz = "Asia/Tokyo") + id / 2
  )
  if (requireNamespace("bit64", quietly = TRUE)) {
    kinds <- c(kinds, list(bit64::as.integer64("9007199254740992") + id))
  }
  for (labels in kinds) {
    d$label <- labels
    model <- nearfit(y ~ x, d, by = ~label, span = 0.5, at = "data")
    expect_identical(as.data.frame(model)$label, labels)
    expect_identical(model$groups$label, labels[!duplicated(labels)])
    expect_equal(unname(predict(model, d[9:1, ])), model$curve$estimate[9:1])
    expect_identical(nearfit_xy(d$x, d$y, by = labels, span = 0.5, at = "data")$group, labels)
  }
})

test_that("by may be written in several ways", {
  table <- function(...) as.data.frame(nearfit(..., span = 0.7, grid = 2))
  expected <- table(y ~ x, d, by = ~g)
  expect_identical(as.data.frame(nearfit(y ~ x, d, by = g, span = 0.7, grid = 2)), expected)
  expect_identical(as.data.frame(nearfit(y ~ x, d, by = d$g, span = 0.7, grid = 2)), expected)
  expect_identical(as.data.frame(nearfit(y ~ x, d, by = d[["g"]], span = 0.7, grid = 2)), expected)
  expect_identical(table(y ~ ., d[c("y", "g", "x")], by = ~g), expected)
  expect_identical(table(y ~ x, d, by = NULL), table(y ~ x, d))

  both <- table(y ~ x, d, by = ~ g + half)
  expect_identical(both[1:2], unique(d[c("g", "half")])[rep(1:6, each = 2L), ], ignore_attr = TRUE)
  expect_identical(both[-(1:2)], table(y ~ x, d, by = ~ paste(g, half))[-1L])
  expect_identical(table(y ~ x, d, by = d[c("g", "half")]), both)
  vectors <- nearfit_xy(d$x, d$y, by = d[c("g", "half")], span = 0.7, grid = 2)
  expect_identical(as.data.frame(vectors), both)

  expect_error(table(y ~ x, d, by = ~ g:half), "joined by +", fixed = TRUE)
  expect_error(table(y ~ x, d, by = y ~ g), "joined by +", fixed = TRUE)
  expect_error(table(y ~ x, d, by = "g"), "without quotes")
  expect_error(nearfit_xy(d$x, d$y, by = ~g), "by must be a vector of labels")
  expect_error(nearfit_xy(d$x, d$y, by = list(d$g, 1:2)), "differ in length")
})

test_that("a label gives way to a column of the result", {
  d <- transform(d, count = g, lower = half, level = g)
  model <- nearfit(y ~ x, d, by = ~ count + lower + level, span = 0.7, intervals = "none")
  expect_identical(names(as.data.frame(model))[1:4], c("count.1", "lower", "level", "x"))
  expect_type(model$curve$count, "integer")
  same <- update(model, by = ~ g + half)
  expect_identical(predict(model, d, interval = "conf"), predict(same, d, interval = "conf"))
})

test_that("subset and na.action apply to the labels", {
  d$g[c(2L, 7L)] <- NA
  model <- nearfit(y ~ x, d, by = ~ g + half, span = 0.7, subset = !g %in% "south")
  expect_identical(names(model$na.action), c("2", "7"))
  expect_setequal(model$groups$g, c("north", "east"))
  for (action in list(na.exclude, na.pass)) {
    model <- nearfit(y ~ x, d, by = ~ g + half, span = 0.7, na.action = action)
    expect_identical(unname(which(is.na(fitted(model)))), c(2L, 7L))
    expect_equal(predict(model, d), fitted(model))
    expect_equal(predict(model, na.action = na.omit), fitted(model)[-c(2L, 7L)])
  }
  expect_error(update(model, na.action = na.fail), "missing values")
})

test_that("a target with no fitted group has no prediction", {
  d$g[1L] <- "lone"
  d$w[1L] <- 0
  warning <- expect_warning(model <- nearfit(y ~ x, d, by = g, weights = w), "group \"lone\"")
  expect_true("no_result" %in% warning$codes)
  new <- data.frame(x = 0.4, g = factor(c("west", "east", NA, "lone")))
  predicted <- expect_silent(predict(model, new, interval = "confidence"))
  expect_identical(unname(is.na(predicted)), matrix(c(TRUE, FALSE, TRUE, TRUE), 4L, 3L))
  for (rows in list(1L, 3L, 4L, c(1L, 4L), integer())) {
    expect_identical(unname(is.na(expect_silent(predict(model, new[rows, ])))), rows > 0L)
  }
  expect_true(is.na(sigma(model)[["lone"]]))
  expect_gt(length(picture(plot(model))), 0L)
  expect_error(predict(model, data.frame(x = 0.4)), "does not hold g")
  expect_error(predict(model, 0.4), "does not hold g")
})

test_that("a grouped prediction may change options", {
  model <- nearfit(k ~ x, d, by = g, family = binomial, trials = n, span = 0.7)
  new <- data.frame(x = c(0.2, 0.6), g = c("south", "east"))
  slope <- function(model, new) predict(model, new, deriv = 1, span = 0.9, type = "response")
  expect_equal(slope(model, new)[2L], slope(update(model, data = parts$east, by = NULL), new)[2L])
})

test_that("each group has its own bandwidth, effect and weights", {
  skip_if_not_installed("generics")
  choices <- nearfit_bandwidth(y ~ date, d, by = g, method = "cv")
  alone <- lapply(parts, function(part) nearfit_bandwidth(y ~ date, part, method = "cv"))
  days <- vapply(alone, function(choice) as.double(choice$value), 0)
  expect_identical(choices$value, as.difftime(days, units = "days"))
  expect_identical(as.data.frame(choices)[-1L], stacked(lapply(alone, as.data.frame)))
  expect_identical(generics::glance(choices)$g, names(parts))

  jumps <- nearfit_rd(y ~ x + z + w, d, cutoff = 0.5, by = ~g, bandwidth = "msetwo")
  alone <- lapply(parts, function(part) {
    nearfit_rd(y ~ x + z + w, part, cutoff = 0.5, bandwidth = "msetwo")
  })
  expect_identical(as.data.frame(jumps)[-1L], stacked(lapply(alone, as.data.frame)))
  expect_identical(jumps$covariates[-1L], stacked(lapply(alone, `[[`, "covariates")))
  expect_identical(coef(jumps), vapply(alone, coef, 0))
  expect_identical(c(confint(jumps, "east")), c(confint(alone$east)))
  expect_error(confint(jumps, "effect"), "parm must be terms such as \"north\"")
  expect_output(print(jumps), "groups: 3.*east")

  weights <- nearfit_weights(d$x, at = c(0.2, 0.6), span = 0.5, by = d$g)
  fit <- nearfit_xy(d$x, d$y, at = c(0.2, 0.6), span = 0.5, by = d$g)
  expect_equal(drop(weights %*% d$y), fit$estimate)
  expect_identical(attr(weights, "targets")$group, fit$group)
  model <- nearfit(y ~ x, d[1:120, ], by = g)
  new <- data.frame(x = c(0.2, 0.6, 0.5), g = c("south", "west", "north"))
  expect_equal(drop(nearfit_weights(model, new) %*% model$y), predict(model, new))
  expect_equal(diag(quietly(nearfit_weights(model))), hatvalues(model))
})

test_that("groups are drawn in their own colours, with a legend", {
  shows <- function(code, text) any(grepl(text, picture(code), fixed = TRUE, useBytes = TRUE))
  colours <- function(code) unique(grep("SCN$", picture(code), value = TRUE, useBytes = TRUE))
  model <- nearfit(y ~ x, d, by = g, span = 0.5)
  objects <- list(
    model, model$curve, nearfit_bandwidth(y ~ x, d, by = g),
    nearfit_rd(y ~ x, d, by = g, cutoff = 0.5), update(model, quantile = c(0.1, 0.9))
  )
  for (object in objects) {
    expect_true(shows(plot(object), "(south)"))
    expect_gte(length(colours(plot(object))), 4L)
  }
  expect_error(plot(quietly(update(model, y ~ x + z, grid = 3))), "one surface")
})
