# Every function and method in NAMESPACE is tried with every argument that it, the library or
# another package's method knows. Each must change the outcome, or be refused by name.

d <- transform(wave(120L), g = rep_len(1:12, 120L), high = y > 0)
d$y[3L] <- NA
new <- data.frame(x = c(0.3, NA, 0.6))
model <- quietly(nearfit(y ~ x, d, span = 0.6, grid = 9))
chance <- quietly(nearfit(high ~ x, d, span = 0.9, grid = 9, family = binomial))
surface <- quietly(nearfit(y ~ x + z, d, span = 0.8, grid = 6))
curve <- model$curve
jump <- quietly(nearfit_rd(y ~ x, d, cutoff = 0.5))
choice <- quietly(nearfit_bandwidth(y ~ x, d, method = "gcv"))
apart <- quietly(update(model, by = ~ I(z > 0.5), grid = 5))
jumps <- quietly(nearfit_rd(y ~ x, d, cutoff = 0.5, bandwidth = 0.4, by = z > 0.5))
choices <- quietly(nearfit_bandwidth(y ~ x, d, method = "gcv", by = z > 0.5))
adjusted <- quietly(update(model, covariates = ~ z + w, absorb = ~g))
odds <- quietly(update(chance, covariates = ~ z + w))
contrast <- quietly(nearfit_contrast(model, reference = 0.5, grid = 9))
shape <- quietly(nearfit_shape(model))
density <- nearfit_density(d$x)
classic <- nearfit_stl(UKgas, 7)

# No value is a default. An argument that is not listed gets 2, which has to be refused.
VALUES <- list(
  x = d$z, y = d$w, formula = z ~ x, data = d[-1L, ], subset = d$z < 0.8, na.action = na.exclude,
  weights = d$w, trials = d$w + 1, exposure = d$w, cluster = floor(12 * d$x), time = d$z,
  treatment = d$x > 0.5 & d$z > 0.2, covariates = d$z, absorb = d$g, by = d$w > 1,
  reference = 0.3, measure = "ratio", null = "linear", parametric = TRUE,
  at = c(0.2, 0.4), grid = 4, degree = 4, deriv = 1, kernel = "uniform", bandwidth = 0.37,
  method = "rot", span = 0.45, neighbors = 50, robust = 2, family = "poisson", quantile = 0.3,
  intervals = "band", level = 0.8, variance = "constant", extras = "corrected", tolerance = 0.1,
  scale = FALSE, cutoff = 0.4, bias_bandwidth = 0.4, bias_degree = 3, mass_points = FALSE,
  sensitivity = TRUE, bins = 3, boundary = 0.3, support = c(0, 0.7), order = 11, rows = 3,
  mean = "sine", design = "skewed", noise = "heavy", sigma = 0.3, truth = 7, replications = 6,
  seed = 2, threads = 0, instructions = "none", per = as.difftime(1, units = "weeks"),
  of = "nearfit_rd", density = stats::dexp, newdata = new[1L, , drop = FALSE],
  se.fit = TRUE, se = TRUE, se_fit = TRUE, interval = "prediction", type = "link",
  type.predict = "link", type.residuals = "pearson", conf.int = FALSE, conf.level = 0.8,
  exponentiate = TRUE, parm = "slope", digits = 2, row.names = letters[1:9], optional = TRUE,
  stringsAsFactors = TRUE, points = FALSE, period = 0.7
)

GRAPHICAL <- list(
  adj = 0, ann = FALSE, asp = 1, axes = FALSE, bty = "l", family = "serif", fg = "red", las = 1,
  frame.plot = FALSE, lab = c(20, 20, 7), log = "x", main = "Other", sub = "Other", tck = 0.1,
  tcl = 1, mgp = c(2, 0.5, 0), xpd = NA, xlab = "a", ylab = "b", xlim = c(0.2, 0.4),
  ylim = c(0.2, 0.4), xaxs = "i", yaxs = "i", xaxt = "n", yaxt = "n", xaxp = c(0.1, 0.9, 3),
  yaxp = c(0.05, 0.9, 3), xgap.axis = 50, ygap.axis = 50, col = "red", lwd = 5, lty = 3, lend = 2,
  ljoin = 1, lmitre = 3, type = "b", pch = 3, cex = 3, bg = "red", intervals = FALSE,
  font.main = 3, zlim = c(0, 0.5), useRaster = TRUE
)

# The calls that the arguments are added to. `values` take the place of the usual ones, and
# `idle` names those that rightly change nothing.
case <- function(..., values = list(), idle = NULL) {
  list(arguments = list(...), values = values, idle = idle)
}

drawn <- function(x, values = list(), idle = NULL) {
  # Only the symbols from 21 up are filled.
  case(x = x, main = "Title", sub = "Note", values = c(values, GRAPHICAL), idle = c(idle, "bg"))
}

OF_CURVE <- list(parametric = FALSE)
SEASONAL <- list(period = 0.3, seasonal_bandwidth = 0.7, multiplicative = TRUE)
CLASSIC <- list(
  x = nottem, s.window = 9, s.degree = 1, t.window = 21, t.degree = 0, l.window = 21, l.degree = 0,
  robust = TRUE, inner = 3
)

CASES <- list(
  nearfit = list(case(formula = y ~ x, data = d, span = 0.6)),
  nearfit_xy = list(case(x = d$x, y = d$y, span = 0.6)),
  nearfit_options = list(case()),
  nearfit_bandwidth = list(case(x = d$x, y = d$y, method = "cv")),
  nearfit_bandwidth.formula = list(
    case(formula = y ~ x, data = d, method = "cv", values = list(na.action = na.pass))
  ),
  nearfit_weights = list(case(x = d$x, y = d$y, span = 0.6)),
  nearfit_weights.nearfit = list(case(x = model), case(x = model, newdata = new)),
  # Tied, so that mass_points matters.
  nearfit_rd = list(case(x = round(d$x, 2L), y = d$y, cutoff = 0.5)),
  nearfit_rd.formula = list(
    case(formula = y ~ round(x, 2L), data = d, cutoff = 0.5, values = list(na.action = na.pass))
  ),
  nearfit_decompose = list(
    case(x = d$x, y = d$y + 9 + sin(31 * d$x), period = 0.2, values = SEASONAL)
  ),
  nearfit_decompose.formula = list(
    case(
      formula = I(y + 9 + sin(31 * x)) ~ x, data = d, period = 0.2,
      values = c(SEASONAL, na.action = na.omit)
    )
  ),
  nearfit_decompose.ts = list(
    case(x = UKgas, values = list(x = nottem, period = 2, seasonal_bandwidth = 3))
  ),
  # A series without gaps leaves na.action nothing to do.
  nearfit_stl = list(case(x = UKgas, s.window = 7, values = CLASSIC, idle = "na.action")),
  plot.nearfit_decomposition = list(case(x = nearfit_decompose(UKgas), values = GRAPHICAL)),
  nearfit_contrast = list(case(x = d$x, y = d$y, span = 0.6, reference = 0.5)),
  nearfit_contrast.formula = list(case(
    formula = y ~ x, data = d, span = 0.6, by = ~ I(z > 0.5), values = list(na.action = na.pass)
  )),
  nearfit_contrast.nearfit = list(case(x = apart), case(x = adjusted, reference = 0.5)),
  nearfit_shape = list(case(x = d$x, y = d$y, null = "flat", span = 0.6)),
  nearfit_shape.formula = list(
    case(formula = y ~ x, data = d, span = 0.6, values = list(na.action = na.pass))
  ),
  nearfit_shape.nearfit = list(case(x = adjusted)),
  nearfit_density = list(case(x = d$x, values = list(bounds = c(-1, 1)))),
  nearfit_density.formula = list(case(
    formula = ~y, data = d,
    values = list(formula = ~z, bounds = range(d$y, na.rm = TRUE), na.action = na.pass)
  )),
  nearfit_kernel = list(case()),
  nearfit_population_target = list(
    case(mean = exp, density = stats::dnorm, at = 0.6, bandwidth = 0.3, values = list(mean = sin))
  ),
  nearfit_conditional_error = list(
    case(x = d$x, mean = exp, at = 0.5, bandwidth = 0.3, values = list(mean = sin))
  ),
  nearfit_simulate = list(
    case(rows = 60, replications = 30, at = 0:8 / 8, bandwidth = 0.3, values = list(rows = 70))
  ),
  "$.nearfit" = list(case(x = model, name = "facts", values = list(name = "notices"))),
  # These tables have only syntactic names, which `optional` excuses, and no text.
  as.data.frame.nearfit = list(case(x = model, idle = c("optional", "stringsAsFactors"))),
  as.data.frame.nearfit_result = list(
    case(x = jump, values = list(row.names = "a"), idle = c("optional", "stringsAsFactors"))
  ),
  df.residual.nearfit = list(case(object = model)),
  fitted.nearfit = list(case(object = chance)),
  hatvalues.nearfit = list(case(model = model)),
  model.frame.nearfit = list(case(formula = model)),
  nobs.nearfit = list(case(object = model)),
  nobs.nearfit_result = list(case(object = jump)),
  predict.nearfit = list(
    case(object = chance, newdata = new, values = list(na.action = na.omit)),
    case(object = model, interval = "confidence", values = list(type = "terms"))
  ),
  residuals.nearfit = list(case(object = model)),
  sigma.nearfit = list(case(object = model)),
  summary.nearfit = list(case(object = model)),
  print.nearfit = list(case(x = model)),
  print.summary.nearfit = list(case(x = summary(model))),
  print.nearfit_rd = list(case(x = jump, values = list(rows = 1))),
  print.nearfit_result = list(case(x = curve), case(x = jump, values = list(rows = 1))),
  augment.nearfit = list(
    case(x = chance, values = list(data = d)),
    case(x = chance, newdata = new, interval = "confidence")
  ),
  glance.nearfit = list(case(x = model)),
  glance.nearfit_result = list(case(x = jump)),
  tidy.nearfit = list(case(x = model), case(x = odds, parametric = TRUE, idle = "parametric")),
  tidy.nearfit_result = list(
    case(x = curve), case(x = jump), case(x = contrast), case(x = shape),
    case(x = odds$curve, parametric = TRUE, idle = "parametric")
  ),
  coef.nearfit = list(case(object = adjusted, values = OF_CURVE)),
  coef.nearfit_result = list(case(object = adjusted$curve, values = OF_CURVE), case(object = jump)),
  confint.nearfit = list(case(object = adjusted, values = OF_CURVE), case(object = model)),
  confint.nearfit_result = list(case(object = jump), case(object = density)),
  vcov.nearfit = list(case(object = adjusted, values = OF_CURVE), case(object = model)),
  vcov.nearfit_result = list(case(object = jump)),
  summary.nearfit_result = list(case(object = jump)),
  print.summary.nearfit_result = list(case(x = summary(jump))),
  tidy.nearfit_stl = list(case(x = classic)),
  glance.nearfit_stl = list(case(x = classic)),
  autoplot.nearfit = list(case(object = model, values = GRAPHICAL)),
  autoplot.nearfit_bandwidth = list(case(object = choice)),
  autoplot.nearfit_contrast = list(case(object = contrast, values = GRAPHICAL)),
  autoplot.nearfit_curve = list(case(object = curve, values = GRAPHICAL)),
  autoplot.nearfit_decomposition = list(case(object = nearfit_decompose(UKgas))),
  autoplot.nearfit_density = list(case(object = density, values = GRAPHICAL)),
  autoplot.nearfit_rd = list(case(object = jump)),
  autoplot.nearfit_shape = list(case(object = shape, values = GRAPHICAL)),
  autoplot.nearfit_stl = list(case(object = classic)),
  # A map has no ribbons, and its axes are tight already.
  plot.nearfit = list(drawn(model), drawn(surface, list(xaxs = "r", yaxs = "r"), "intervals")),
  plot.nearfit_curve = list(drawn(curve)),
  # R gives a logarithmic axis no aspect ratio.
  plot.nearfit_bandwidth = list(drawn(choice, list(log = "y"), "asp")),
  plot.nearfit_rd = list(drawn(jump)),
  plot.nearfit_contrast = list(drawn(contrast)),
  plot.nearfit_shape = list(drawn(shape)),
  plot.nearfit_density = list(drawn(density)),
  lines.nearfit_density = list(case(x = density, values = GRAPHICAL)),
  lines.nearfit = list(case(x = model, values = GRAPHICAL)),
  lines.nearfit_curve = list(case(x = curve, values = GRAPHICAL))
)

# The same with groups.
WITH_GROUPS <- list(
  nearfit = case(formula = y ~ x, data = d, span = 0.6, by = ~ I(z > 0.5)),
  nearfit_xy = case(x = d$x, y = d$y, span = 0.6, by = d$z > 0.5),
  nearfit_weights.nearfit = case(x = apart, values = list(newdata = d[1:2, ])),
  as.data.frame.nearfit = case(
    x = apart, values = list(row.names = letters[1:10]), idle = c("optional", "stringsAsFactors")
  ),
  predict.nearfit = case(
    object = apart, newdata = transform(new, z = 0.2), interval = "confidence",
    values = list(type = "terms", na.action = na.omit, newdata = d[1:2, ])
  ),
  augment.nearfit = case(
    x = apart, values = list(data = d, newdata = d[1:2, ], type.predict = "terms")
  ),
  fitted.nearfit = case(object = apart),
  summary.nearfit = case(object = apart),
  print.nearfit = case(x = apart),
  print.nearfit_result = case(x = jumps, values = list(rows = 1)),
  tidy.nearfit = case(x = apart),
  glance.nearfit = case(x = apart),
  confint.nearfit_result = case(object = jumps, values = list(parm = 2)),
  plot.nearfit = drawn(apart),
  plot.nearfit_bandwidth = drawn(choices, list(log = "y", xaxp = c(0.1, 1, 1)), "asp"),
  plot.nearfit_rd = drawn(jumps),
  lines.nearfit = case(x = apart, values = GRAPHICAL)
)
CASES[names(WITH_GROUPS)] <- Map(c, CASES[names(WITH_GROUPS)], lapply(WITH_GROUPS, list))

WITH_CONTROLS <- list(
  nearfit = case(formula = y ~ x, data = d, span = 0.6, covariates = ~w),
  predict.nearfit = case(
    object = adjusted, interval = "confidence", values = list(type = "terms", interval = "band")
  ),
  fitted.nearfit = case(object = adjusted),
  print.nearfit = case(x = adjusted),
  plot.nearfit = drawn(adjusted)
)
CASES[names(WITH_CONTROLS)] <- Map(c, CASES[names(WITH_CONTROLS)], lapply(WITH_CONTROLS, list))

GENERICS <- paste0(
  "nearfit_", c("bandwidth", "weights", "rd", "contrast", "shape", "density", "decompose")
)
CASES[paste0(GENERICS, ".default")] <- CASES[GENERICS]

# What R's own functions pass to whatever object they are given.
PASSED_ALONG <- list(
  print = c("quote", "na.print", "print.gap", "right", "max", "width", "useSource"),
  nobs = "use.fallback", coef = "complete", vcov = "complete", model.frame = "xlev"
)

declared <- parseNamespaceFile("nearfit", dirname(system.file(package = "nearfit")))
generic_of <- c(declared$exports, declared$S3methods[, 1L])
names(generic_of) <- c(
  declared$exports, paste(declared$S3methods[, 1L], declared$S3methods[, 2L], sep = ".")
)

function_of <- function(name) {
  given <- c(rep(NA, length(declared$exports)), declared$S3methods[, 3L])[names(generic_of) == name]
  if (is.na(given)) name else given
}

# These hand their arguments on, refuse every call, or are called only by another package.
WITHOUT_CASES <- c(
  "update.nearfit_result", "getCall.nearfit_result", "autoplot.nearfit_result",
  "confint.nearfit_stl", "vcov.nearfit_stl",
  names(generic_of)[grepl("^(model_p|get_|set_|find_)", generic_of)]
)

arguments_of_peers <- function(generic) {
  peers <- c("lm", "glm", "loess", "default", "data.frame", "smooth.spline")
  where <- asNamespace(if (requireNamespace("broom", quietly = TRUE)) "broom" else "stats")
  if (generic == "nearfit") {
    return(unlist(lapply(c(stats::lm, stats::glm, stats::loess), function(f) names(formals(f)))))
  }
  methods <- lapply(peers, function(peer) utils::getS3method(generic, peer, TRUE, where))
  unlist(lapply(Filter(is.function, methods), function(method) names(formals(method))))
}

# Other words by which a message may point to an argument.
CALLED <- list(method = "|bandwidth", family = "|poisson", log = "|Logarithmic", interval = "s?")

# What there is to see of a call, where that is not its value.
SEEN <- list(
  print = utils::capture.output,
  plot = picture,
  autoplot = function(drawn) lapply(drawn$layers, function(layer) layer$data),
  lines = function(code) picture(list(graphics::plot(0.5, 0, xlim = c(0.2, 0.8)), code)),
  nearfit = function(model) unclass(model)[c("curve", "na.action")]
)

# The call would show every argument, heeded or not.
uncalled <- function(value) {
  if (inherits(value, "nearfit_result")) `attr<-`(value, "call", NULL) else value
}

outcome <- function(name, arguments) {
  see <- c(SEEN[[generic_of[[name]]]], uncalled)[[1L]]
  see(do.call(function_of(name), arguments, envir = asNamespace("nearfit")))
}

fault_of <- function(name, case, argument, usual) {
  values <- c(case$values, VALUES, stats::setNames(list(2), argument))
  arguments <- case$arguments
  if (argument %in% c("bandwidth", "span", "neighbors")) {
    arguments[c("bandwidth", "span", "method")] <- NULL
  }
  arguments[argument] <- values[argument]
  answer <- tryCatch(suppressWarnings(outcome(name, arguments)), error = identity)
  if (!inherits(answer, "error")) {
    return(if (identical(answer, usual)) paste(argument, "is ignored"))
  }
  said <- conditionMessage(answer)
  if (!grepl(paste0("\\b(", argument, CALLED[[argument]], ")\\b"), said)) {
    paste0(argument, " is refused without its name: ", said)
  }
}

test_that("every function and method has a case", {
  expect_setequal(c(names(CASES), WITHOUT_CASES), names(generic_of))
})

for (name in names(CASES)) {
  test_that(paste(name, "honours or refuses each argument"), {
    generic <- generic_of[[name]]
    if (generic == "autoplot") skip_if_not_installed("ggplot2")
    own <- names(formals(get(function_of(name), asNamespace("nearfit"))))
    tried <- c(own, option_names(), names(VALUES), arguments_of_peers(generic), "misspelt")
    if (generic %in% c("plot", "lines")) {
      tried <- c(tried, names(GRAPHICAL), FRAME_PARAMETERS, graphics:::.Pars)
    }
    for (case in CASES[[name]]) {
      usual <- quietly(outcome(name, case$arguments))
      # The object that a method is for has nothing to be compared with.
      subject <- if (length(case$arguments) && is.list(case$arguments[[1L]])) own[1L]
      skipped <- c("...", subject, case$idle, PASSED_ALONG[[generic]])
      faults <- lapply(setdiff(tried, skipped), fault_of, name = name, case = case, usual = usual)
      expect_identical(unlist(faults), NULL)
    }
  })
}

test_that("an argument without a name is refused once the named ones are used up", {
  for (name in setdiff(names(CASES), c("nearfit_options", "nearfit_stl", "$.nearfit"))) {
    own <- formals(get(function_of(name), asNamespace("nearfit")))
    own <- as.list(own)[seq_len(match("...", names(own)) - 1L)]
    arguments <- CASES[[name]][[1L]]$arguments
    unset <- setdiff(names(own), names(arguments))
    arguments[unset] <- lapply(own[unset], function(default) {
      if (!is.name(default)) eval(default, arguments, baseenv())
    })
    expect_error(outcome(name, c(arguments, 1, 1, 1, 1)), "unnamed|must have a name", label = name)
  }
})

test_that("what R passes by itself is taken", {
  printed <- function(...) utils::capture.output(print(...))
  for (object in list(model, summary(model), curve, jump)) {
    alone <- printed(object)
    within <- printed(list(object), quote = FALSE, right = TRUE, max = 999, na.print = "")
    expect_identical(within[1L + seq_along(alone)], alone)
    expect_identical(printed(object, digits = NULL), alone)
  }
  for (object in list(model, curve, jump)) {
    table <- as.data.frame(object)
    expect_identical(data.frame(object), table)
    expect_identical(cbind(data.frame(label = "a"), object)[-1L], table)
    expect_length(utils::capture.output(utils::write.csv(object)), nrow(table) + 1L)
  }
  expect_identical(dim(model.matrix(model)), c(119L, 2L))
  expect_identical(nobs(model, use.fallback = TRUE), 119L)
  expect_identical(coef(jump, complete = FALSE), coef(jump))
  expect_identical(confint(jump, "effect"), confint(jump, 1, level = 0.95))
  expect_identical(predict(model, new, se = TRUE), predict(model, new, se.fit = TRUE))
  expect_identical(predict(model, new, interval = "none", level = 0.9), predict(model, new))
  expect_identical(model.frame(model, d, subset = z < 0.5)$x, d$x[d$z < 0.5 & !is.na(d$y)])
})

test_that("what knitr, tibble and broom pass by themselves is taken", {
  for (package in c("knitr", "tibble", "generics")) skip_if_not_installed(package)
  expect_output(knitr::knit_print(model, options = list(), inline = FALSE), "span: 0.6")
  expect_identical(tibble::as_tibble(model)$estimate, curve$estimate)
  for (object in list(model, curve, jump)) {
    tidied <- generics::tidy(object, conf.int = TRUE, conf.level = 0.95, exponentiate = FALSE)
    expect_identical(tidied, generics::tidy(object))
  }
})

test_that("a stray argument is refused by its name, even if it names a column", {
  expect_error(nearfit(y ~ x, d, offset = log(w)), "offset .* exposure")
  expect_error(nearfit_rd(y ~ x, d, fuzzy = high), "fuzzy")
  expect_error(nearfit_rd(y ~ x, d, covariates = z), "covariates .* in the formula")
  expect_error(plot(model, panel.first = stop("evaluated")), "panel.first")
  # R completes n to na.action.
  expect_error(nearfit(z ~ x, d, n = 50), "na.action must be")
})

test_that("as.data.frame makes factors of text if it is asked to", {
  study <- nearfit_kernel()
  study[c("moments", "matrix")] <- NULL
  expect_identical(
    as.data.frame(study, stringsAsFactors = TRUE)$kernel, factor(study$kernels$kernel)
  )
})
