# geom_smooth(). By itself, it would ask predict() for one curve and its own interval, whatever
# the model was given in method.args.

GGPLOT_LEVEL <- 0.95

LAYER_ADVICE <- c(
  at = "give geom_smooth() its n or xseq", grid = "give geom_smooth() its n or xseq",
  extras = "geom_smooth() draws only the curve and a ribbon",
  by = "give aes() a group or a colour"
)

smooth_layer <- function(model, xseq, se, level) {
  arguments <- Filter(Negate(is.null), model$arguments)
  refuse_with_advice(names(arguments), LAYER_ADVICE)
  if (is.matrix(model$curve$estimate) || is.matrix(model$curve$x)) {
    fail("option", "geom_smooth() draws one curve; add a layer for each quantile or response")
  }
  interval <- layer_interval(arguments, se)
  steps <- min(c(model$facts[["resolving_grid"]], 0)[1L], MOST_POINTS)
  if (steps > length(xseq)) {
    xseq <- seq(min(xseq), max(xseq), length.out = steps)
  }
  if (interval == "none") {
    return(data.frame(x = xseq, y = unname(predict(model, data.frame(x = xseq)))))
  }
  own <- arguments[["level"]]
  if (!is.null(own) && !level %in% c(own, GGPLOT_LEVEL)) {
    fail("option", "give level to geom_smooth() or in method.args, not both")
  }
  band <- predict(model, data.frame(x = xseq), TRUE, interval, c(own, level)[1L])
  data.frame(
    x = xseq, y = band$fit[, "fit"], ymin = band$fit[, "lwr"], ymax = band$fit[, "upr"],
    se = band$se.fit
  )
}

layer_interval <- function(arguments, se) {
  asked <- interval_words(arguments)
  if (length(asked) > 1L) {
    fail("option", "geom_smooth() draws one ribbon; add a layer for each of the intervals")
  }
  if (!se && (!is.null(arguments[["level"]]) || any(asked != "none"))) {
    fail("option", "level and intervals cannot be used with se = FALSE")
  }
  if (se) c(asked, "confidence")[1L] else "none"
}

# ggplot2 does not export the generic, so NAMESPACE could not survive its removal.
register_layer <- function(...) {
  if (exists("predictdf", asNamespace("ggplot2"), inherits = FALSE)) {
    registerS3method("predictdf", "nearfit", smooth_layer, asNamespace("ggplot2"))
  }
}

.onLoad <- function(libname, pkgname) {
  register_model_class()
  setHook(packageEvent("ggplot2", "onLoad"), register_layer)
  if (isNamespaceLoaded("ggplot2")) register_layer()
}
