\name{nearfit_density}
\alias{nearfit_density}
\alias{nearfit_density.formula}
\alias{nearfit_density.default}
\alias{plot.nearfit_density}
\alias{lines.nearfit_density}
\title{A Density That Is Right at a Boundary}
\description{
  Estimates the density of one variable, or its derivative, by local likelihood. The window follows
  the data, and the intervals allow for smoothing bias.
}
\usage{
nearfit_density(x, ...)
\method{nearfit_density}{formula}(formula, data, bounds = NULL, weights, subset,
        na.action = getOption("na.action"), ..., by)
\method{nearfit_density}{default}(x, bounds = NULL, ...)
\method{plot}{nearfit_density}(x, ..., intervals = TRUE)
\method{lines}{nearfit_density}(x, ...)
}
\arguments{
  \item{x}{numbers, dates or times. For \code{plot} and \code{lines}, the result.}
  \item{formula}{one variable and no response, as in \code{~income}.}
  \item{data, subset, na.action, by}{as in \code{\link{nearfit}}.}
  \item{bounds}{the least and the greatest value that there can be. Where one is \code{NA}, as both
    are by default, an edge at which the rows plainly stop is found. An infinite one says that there
    is no edge.}
  \item{weights}{sampling weights. Only their ratios matter, so repeat the rows of a table of counts.}
  \item{...}{options such as \code{at}, \code{grid}, \code{deriv}, \code{period}, \code{bandwidth}
    and \code{intervals}; see \code{nearfit_options("nearfit_density")}. With vectors, also
    \code{weights} and \code{by}. For \code{plot} and \code{lines}, graphical parameters.}
  \item{intervals}{whether to draw the ribbons.}
}
\details{
  The logarithm of the density is fitted by a parabola in each window, so the estimate is never
  negative. It is scaled to integrate to 1. Tied values are taken as rounded.

  The default targets are 200 even ones, and more wherever the window is too narrow for those. Along
  dates or times the density is per day, or per \code{per}.
}
\value{
  A list with \code{x}, \code{estimate}, \code{se}, \code{lower}, \code{upper}, \code{bandwidth} and
  \code{status} at each target, which \code{as.data.frame} and \code{tidy} make a table of. Its
  \code{facts} have any \code{lower_bound} and \code{upper_bound}, beyond which the density is 0.
  It also has \code{summary}, \code{update}, \code{autoplot}, \code{confint} and
  \code{\link[=coef.nearfit]{vcov}}.
}
\references{
  Loader, C. R. (1996). Local likelihood density estimation. \emph{The Annals of Statistics}, 24,
  1602--1618.
}
\examples{
plot(nearfit_density(~eruptions, faithful))
plot(nearfit_density(~Sepal.Width, iris, by = ~Species))
nearfit_density(rexp(2000), bounds = c(0, NA), at = 0)
}
\keyword{smooth}
\keyword{distribution}
