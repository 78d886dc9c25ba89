\name{nearfit_weights}
\alias{nearfit_weights}
\alias{nearfit_weights.default}
\alias{nearfit_weights.nearfit}
\title{The Weights that a Fit Gives to the Rows}
\description{
  The matrix \code{L} for which the estimates of a least-squares curve are \code{L \%*\% y}.
}
\usage{
nearfit_weights(x, ...)
\method{nearfit_weights}{default}(x, y = NULL, ...)
\method{nearfit_weights}{nearfit}(x, newdata = NULL, ...)
}
\arguments{
  \item{x}{the predictor, or a model from \code{\link{nearfit}}.}
  \item{y}{the response, which only a selector needs.}
  \item{newdata}{the targets, as in \code{\link{predict.nearfit}}. The default gives the hat matrix.}
  \item{...}{\link[=nearfit_options]{options} for the targets, the window and the polynomial, and
    prior \code{weights}. With vectors, also \code{by}.}
}
\value{
  A matrix with a row for each target and a column for each row of the data. Its attribute
  \code{"targets"} is a data frame of what the weights tell of each target, such as
  \code{negative_mass}, \code{sum_of_squares} and \code{effective_rows}.

  With groups, there is a row for each target of each group, and the other groups' rows weigh 0.
  \code{newdata} gives each target one group, as it does in a prediction.
}
\examples{
x <- seq(0, 1, by = 0.01)
weights <- nearfit_weights(x, at = c(0, 0.5), bandwidth = 0.2)
matplot(x, t(weights), type = "l")
attr(weights, "targets")
}
