\name{predict.nearfit}
\alias{predict.nearfit}
\title{Predictions from a Local Polynomial Fit}
\description{
  Evaluates the model exactly at new targets. It keeps its sorted rows, windows and errors, so
  nothing is selected again.
}
\usage{
\method{predict}{nearfit}(object, newdata = NULL, se.fit = FALSE,
        interval = c("none", "confidence", "prediction", "band"),
        level = NULL, type = NULL, ..., na.action = stats::na.pass)
}
\arguments{
  \item{object}{a model from \code{\link{nearfit}}.}
  \item{newdata}{a data frame with the predictors' variables, or a vector or matrix of them. With
    groups, it also holds each target's labels; one that was not fitted gives \code{NA}. The
    default is the model's own rows.}
  \item{se.fit}{whether to give standard errors.}
  \item{interval}{the kind of interval. A \code{"band"} covers the whole curve at once.}
  \item{level}{its coverage, which needs \code{interval}. The default is the model's, which is 0.95
    unless it was given.}
  \item{type}{for the binomial and Poisson families, \code{"response"} or \code{"link"}. The default
    is the model's own scale: a probability or a rate, but a derivative of the log odds or log rate.}
  \item{...}{\link[=nearfit_options]{options} to change, such as \code{deriv = 1}; not those for
    targets, \code{intervals} or \code{extras}.}
  \item{na.action}{what to do with a missing target. By default its prediction is missing, and
    \code{na.omit} leaves it out.}
}
\details{
  Intervals allow for bias, so they are not \code{fit} plus and minus a multiple of \code{se.fit}.
  A target past the data or in a thin part of it raises a warning. A Poisson prediction is a rate
  per unit of exposure.

  With \code{covariates} or \code{absorb}, a prediction is the curve at the controls' means, whatever
  values of theirs \code{newdata} holds. \code{\link[=fitted.nearfit]{fitted}} includes each row's own.

  It fits afresh for options in \code{...}, for prediction intervals that the model did not have,
  for any interval if it had none, and for a group of under 4,096 rows. The first
  \code{se.fit} of a surface fits at every row, for \code{df} and \code{residual.scale}.

  With \code{deriv = 1}, \code{type = "response"} gives the slope of the probability p or the rate:
  the link's slope times p(1 - p), or times the rate. It has no interval or standard error.
}
\value{
  As for \code{\link{predict.lm}}: a vector; with an interval, a matrix with the columns
  \code{fit}, \code{lwr} and \code{upr}; and with \code{se.fit}, a list of \code{fit},
  \code{se.fit}, \code{df} and \code{residual.scale}. Several responses, quantiles or slopes add
  a last dimension. With groups, \code{df} and \code{residual.scale} have a value for each target.
}
\examples{
model <- nearfit(eruptions ~ waiting, faithful)
new <- data.frame(waiting = c(50, 70, 90))
predict(model, new, interval = "confidence", level = 0.9)
predict(model, new, deriv = 1)
}
