\name{summary.nearfit_result}
\alias{summary.nearfit_result}
\alias{update.nearfit_result}
\title{Summarise or Repeat a Result}
\description{
  Methods for the results of \code{\link{nearfit_xy}}, \code{\link{nearfit_rd}},
  \code{\link{nearfit_density}} and the other functions. Each keeps its call, as the attribute
  \code{"call"}.
}
\usage{
\method{summary}{nearfit_result}(object, ...)
\method{update}{nearfit_result}(object, formula, ..., evaluate = TRUE)
}
\arguments{
  \item{object}{a result.}
  \item{formula}{changes to its formula, as in \code{~ . + z}.}
  \item{...}{for \code{update}, arguments to change. \code{NULL} takes one out.}
  \item{evaluate}{\code{FALSE} gives the new call in place of its result.}
}
\value{
  \code{summary} gives a list that prints the call, the facts, up to 12 of the
  \link[=coef.nearfit]{estimates}, any coefficients and tests, and the notices.
}
\examples{
waits <- nearfit_density(~waiting, faithful)
summary(update(waits, at = c(55, 80), level = 0.9))
}
