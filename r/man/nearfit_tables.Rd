\name{nearfit_tables}
\alias{nearfit_tables}
\title{Tables by modelsummary and marginaleffects}
\description{
  Both packages take a model from \code{\link{nearfit}} as it is, and \pkg{modelsummary} takes the
  other results too.
}
\section{modelsummary}{
  A table has the terms of \code{\link[=coef.nearfit]{coef}}, with this package's own standard
  errors, limits and p-values. Give a curve a few targets with \code{at}. It takes
  \code{parametric = FALSE}, \code{exponentiate} for a family's coefficients, and for a model any
  \code{conf_level}. It refuses \code{vcov}: fit again with \code{variance} or \code{cluster}.
  The limits and p-value of a discontinuity rest on its corrected estimate, not on the one shown.
}
\section{marginaleffects}{
  A prediction is the curve plus the row's own covariates, with absorbed effects at their mean. A
  slope is that of the fitted curve, which differs a little from the fit with \code{deriv = 1}.

  Standard errors come from the joint covariance of the coefficients and of the curve at up to 300
  knots. They are \code{NA} beyond the range of the predictor. \pkg{marginaleffects} makes its
  intervals of them alone, so unlike those of \code{\link{predict.nearfit}} they do not allow for bias.

  Give \code{vcov = FALSE} for a surface, a \code{period}, groups with a \code{cluster} or a
  \code{time}, or a window under a hundredth of the range. Fit each quantile or response by itself.
}
\examples{
model <- nearfit(Ozone ~ Temp, airquality, covariates = ~Wind)
if (requireNamespace("modelsummary", quietly = TRUE)) {
  print(modelsummary::modelsummary(model, output = "data.frame"))
}
if (requireNamespace("marginaleffects", quietly = TRUE)) {
  print(marginaleffects::avg_slopes(model))
}
}
