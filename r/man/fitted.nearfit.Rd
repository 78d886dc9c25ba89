\name{fitted.nearfit}
\alias{fitted.nearfit}
\alias{residuals.nearfit}
\alias{hatvalues.nearfit}
\alias{nobs.nearfit}
\alias{sigma.nearfit}
\alias{df.residual.nearfit}
\title{Fitted Values, Residuals and Leverages}
\description{
  The fit at the model's own rows, which is computed when it is asked for.
}
\usage{
\method{fitted}{nearfit}(object, type = "response", ...)
\method{residuals}{nearfit}(object, type = "response", ...)
\method{hatvalues}{nearfit}(model, ...)
\method{nobs}{nearfit}(object, ...)
\method{sigma}{nearfit}(object, ...)
\method{df.residual}{nearfit}(object, ...)
}
\arguments{
  \item{object, model}{a model from \code{\link{nearfit}}.}
  \item{type}{only \code{"response"}.}
  \item{...}{refused.}
}
\details{
  These describe the curve itself even if the model estimates a derivative. A model made with
  \code{extras = "residuals"} stores them. A quantile fit has no leverages.

  With controls, fitted values and residuals are the whole model's, and leverages are the curve's.
}
\value{
  The first three give a value for each row, padded as \code{na.action} asks, and \code{NaN} for a
  row of weight 0. \code{nobs} counts the rows that were used. \code{df.residual} is that less the
  sum of the leverages, and \code{sigma} is the residuals' standard deviation; both are \code{NA}
  where a fit has no single such figure. With groups, those two have a value for each.
}
\examples{
model <- nearfit(eruptions ~ waiting, faithful)
plot(fitted(model), residuals(model))
sum(hatvalues(model))
}
