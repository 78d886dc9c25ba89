# Unlike a second reference, this cannot be changed along with the object.
frozen <- function(object) {
  serialize(list(object$curve, object$arguments, lapply(object$model, identity)), NULL)
}

test_that("changing the data in place leaves a model as it was", {
  skip_if_not_installed("data.table")
  # Long vectors are copied in another way.
  for (rows in c(300L, 600000L)) {
    d <- transform(wave(rows), id = seq_len(rows) %% 20L, day = as.Date("2020-01-01") + 1000 * x)
    d$label <- letters[d$id + 1L]
    targets <- data.table::data.table(at = c(0.7, 0.2), bandwidth = c(0.2, 0.3))
    models <- quietly(list(
      nearfit(y ~ day, d, span = 0.4, grid = 3, weights = w, cluster = id),
      nearfit(d$y ~ I(d$x), at = targets$at, bandwidth = targets$bandwidth, cluster = d$label),
      nearfit(y ~ x + z, d, span = 0.4, grid = 2, intervals = "none")
    ))
    before <- lapply(models, frozen)
    predicted <- predict(models[[1L]], as.Date("2021-01-01"))
    data.table::setDT(d)
    eval(quote(d[1:100, y := 50]), list(d = d), globalenv())
    data.table::setorder(d, z)
    data.table::setorder(targets, at)
    data.table::setattr(d$day, "class", NULL)
    expect_true(identical(lapply(models, frozen), before))
    expect_identical(predict(models[[1L]], as.Date("2021-01-01")), predicted)
  }
})

test_that("changing a model's tables in place leaves it as it was", {
  skip_if_not_installed("data.table")
  skip_if_not_installed("generics")
  model <- nearfit(y ~ x, wave(), span = 0.4, extras = "residuals")
  before <- frozen(model)
  tables <- list(
    model.frame(model), as.data.frame(model), as.data.frame(model$curve), generics::tidy(model),
    generics::tidy(model$curve), generics::augment(model), generics::glance(model),
    generics::glance(model$curve), list(fitted(model), residuals(model))
  )
  for (table in tables) {
    data.table::setDT(table)
    for (j in which(vapply(table, is.double, NA))) data.table::set(table, 1L, j, -1)
    data.table::setnames(table, toupper(names(table)))
  }
  expect_true(identical(frozen(model), before))
})

test_that("augment pairs the rows of sorted data rightly, or refuses them", {
  skip_if_not_installed("generics")
  d <- wave()
  for (missing in list(integer(), 4L)) {
    d$y[missing] <- NA
    model <- nearfit(y ~ log(x), d, span = 0.4)
    sorted <- d[order(d$z), ]
    expected <- generics::augment(model, d)$.fitted[order(d$z)]
    expect_identical(generics::augment(model, sorted)$.fitted, expected)
    row.names(sorted) <- NULL
    expect_error(generics::augment(model, sorted), "give newdata", class = "nearfit_data_error")
  }
  complete <- `row.names<-`(d[-4L, ], NULL)
  for (data in list(complete, model.frame(model))) {
    expect_equal(generics::augment(model, data)$.fitted, unname(fitted(model)))
  }
})

test_that("a model holds its family as a name", {
  model <- nearfit(y > 0 ~ x, wave(), family = binomial, span = 1, intervals = "none", degree = 0)
  expect_identical(model$arguments$family, "binomial")
})
