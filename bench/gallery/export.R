# Writes real data sets from R's packages, each with mgcv's fit and its held-out predictions:
#   Rscript bench/gallery/export.R FOLDER

from <- function(package, name) {
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  found[[name]]
}

scatter <- function(package, name, formula, kind = "scatter") {
  frame <- stats::model.frame(formula, as.data.frame(from(package, name)))
  y <- frame[[1]]
  list(
    name = paste(name, deparse(formula)), kind = kind, x = as.numeric(frame[[2]]),
    y = as.numeric(if (is.factor(y)) y != levels(y)[1] else y)
  )
}

series <- function(package, name, kind = "series") {
  y <- from(package, name)
  known <- !is.na(y)
  list(name = name, kind = kind, x = as.numeric(stats::time(y))[known], y = as.numeric(y)[known])
}

sets <- list(
  scatter("ggplot2", "mpg", hwy ~ displ),
  scatter("ggplot2", "msleep", sleep_total ~ log(bodywt)),
  scatter("ggplot2", "diamonds", price ~ z),
  scatter("nlme", "MathAchieve", MathAch ~ SES),
  scatter("datasets", "DNase", density ~ conc),
  scatter("MASS", "mcycle", accel ~ times),
  scatter("datasets", "cars", dist ~ speed),
  scatter("datasets", "faithful", eruptions ~ waiting),
  scatter("datasets", "airquality", Ozone ~ Temp),
  scatter("datasets", "airquality", Ozone ~ Wind),
  scatter("datasets", "mtcars", mpg ~ hp),
  scatter("datasets", "quakes", stations ~ mag),
  scatter("datasets", "ChickWeight", weight ~ Time),
  scatter("datasets", "Theoph", conc ~ Time),
  scatter("MASS", "Boston", medv ~ lstat),
  scatter("MASS", "Boston", nox ~ dis),
  scatter("MASS", "GAGurine", GAG ~ Age),
  scatter("MASS", "wtloss", Weight ~ Days),
  scatter("lattice", "ethanol", NOx ~ E),
  scatter("carData", "Prestige", prestige ~ income),
  scatter("carData", "UN", infantMortality ~ ppgdp),
  scatter("carData", "SLID", wages ~ age),
  series("datasets", "Nile"),
  series("datasets", "LakeHuron"),
  series("datasets", "co2"),
  series("datasets", "nottem"),
  series("datasets", "AirPassengers"),
  series("datasets", "lynx"),
  series("datasets", "nhtemp"),
  series("datasets", "sunspot.year"),
  series("datasets", "treering"),
  scatter("ggplot2", "economics", unemploy ~ date, "series"),
  scatter("MASS", "Pima.te", type ~ glu, "binomial"),
  scatter("MASS", "birthwt", low ~ lwt, "binomial"),
  scatter("rpart", "kyphosis", Kyphosis ~ Age, "binomial"),
  scatter("carData", "TitanicSurvival", survived ~ age, "binomial"),
  scatter("MASS", "biopsy", class ~ V1, "binomial"),
  series("datasets", "discoveries", "poisson"),
  scatter("MASS", "GAGurine", GAG ~ Age, "0.9"),
  scatter("MASS", "mcycle", accel ~ times, "0.5"),
  scatter("carData", "SLID", wages ~ age, "0.1"),
  scatter("quantreg", "engel", foodexp ~ income, "0.75")
)

spline_fit <- function(set, rows, at) {
  frame <- data.frame(x = set$x, y = set$y)[rows, ]
  spline <- bquote(s(x, k = .(min(30, length(unique(frame$x))))))
  formula <- stats::reformulate(deparse(spline), "y")
  tau <- suppressWarnings(as.numeric(set$kind))
  if (!is.na(tau)) {
    # mgcv has no quantiles; the rival is quantreg's regression on a natural spline.
    model <- suppressWarnings(quantreg::rq(y ~ splines::ns(x, 5), tau, frame))
    limits <- suppressWarnings(
      stats::predict(model, data.frame(x = at), interval = "confidence", se = "ker")
    )
    return(unname(limits))
  }
  family <- get(if (set$kind %in% c("binomial", "poisson")) set$kind else "gaussian")()
  model <- if (nrow(frame) > 5000) {
    mgcv::bam(formula, family, frame)
  } else {
    mgcv::gam(formula, family, frame, method = "REML")
  }
  link <- stats::predict(model, data.frame(x = at), se.fit = TRUE)
  family$linkinv(as.vector(link$fit) + outer(as.vector(link$se.fit), c(0, -1.96, 1.96)))
}

folder <- commandArgs(TRUE)[1]
set.seed(1)
for (index in seq_along(sets)) {
  set <- sets[[index]]
  # Neither method is asked to extrapolate: the rows at the ends of x are never held out.
  fold <- ifelse(set$x %in% range(set$x), 0, sample(rep_len(1:10, length(set$x))))
  held_out <- rep(NA, length(fold))
  for (k in setdiff(fold, 0)) {
    held_out[fold == k] <- spline_fit(set, fold != k, set$x[fold == k])[, 1]
  }
  at <- seq(min(set$x), max(set$x), length.out = 400)
  path <- file.path(folder, sprintf("%02d", index))
  writeLines(c(set$name, set$kind), paste0(path, ".name"))
  utils::write.csv(data.frame(set[c("x", "y")], fold, held_out), paste0(path, ".rows"),
    row.names = FALSE, na = "nan"
  )
  utils::write.csv(cbind(at, spline_fit(set, TRUE, at)), paste0(path, ".curve"), row.names = FALSE)
}
