\name{nearfit_contrast}
\alias{nearfit_contrast}
\alias{nearfit_contrast.nearfit}
\alias{nearfit_contrast.formula}
\alias{nearfit_contrast.default}
\alias{plot.nearfit_contrast}
\title{Differences and Ratios Between Curves}
\description{
  Compares the curves of groups, or a curve with its own value at a reference, with intervals, a
  simultaneous band and a test of no difference anywhere.
}
\usage{
nearfit_contrast(x, ...)
\method{nearfit_contrast}{nearfit}(x, ..., reference = NULL, measure = NULL)
\method{nearfit_contrast}{formula}(formula, data, weights, subset,
        na.action = getOption("na.action"), ..., reference = NULL, measure = NULL,
        by, covariates, absorb, trials, exposure, cluster, time)
\method{nearfit_contrast}{default}(x, y, ..., reference = NULL, measure = NULL)
\method{plot}{nearfit_contrast}(x, ..., intervals = TRUE)
}
\arguments{
  \item{x, y}{a model from \code{\link{nearfit}}, or vectors as in \code{\link{nearfit_xy}}. For
    \code{plot}, the result.}
  \item{formula, data, weights, subset, na.action, covariates, absorb, trials, exposure, cluster,
    time}{as in \code{\link{nearfit}}, with one predictor and one response.}
  \item{by}{labels of groups. Each is compared with the baseline: the first level of a factor that
    has rows, or else the label that sorts first. \code{\link{relevel}} picks another.}
  \item{reference}{instead, a value of the predictor, of its class, with which the curve is
    compared. Each group of \code{by} is then computed on its own.}
  \item{measure}{\code{"difference"} (the default), \code{"ratio"} or, for the binomial family,
    \code{"odds_ratio"}.}
  \item{...}{options for the window, the targets, \code{family} and \code{level}; see
    \code{nearfit_options("nearfit_contrast")}. For \code{plot}, graphical parameters.}
  \item{intervals}{whether to draw the interval and the band.}
}
\details{
  A model gives its rows, groups, controls, family, window and level, but not its targets. An option
  of its that cannot be honoured, such as \code{robust} or \code{deriv}, is refused; give it as
  \code{NULL} to do without it.

  Groups that are compared share their controls' coefficients and means, which the groups of a model
  do not. So with controls, the contrast is not the difference between the model's curves.

  \code{plot} draws the interval inside the band, and the line of no difference. A ratio gets a
  logarithmic axis.
}
\value{
  A list with a row for each target of each compared group: the labels, \code{x}, \code{estimate},
  \code{se}, \code{lower}, \code{upper}, \code{band_lower}, \code{band_upper} and \code{status}.
  \code{as.data.frame} and \code{tidy} make a table of them. It also has \code{p_value}, any
  \code{coefficients}, the \code{notices}, and the \code{facts}, among them the \code{baseline}.
}
\seealso{\code{\link{nearfit_shape}}}
\examples{
growth <- nearfit(weight ~ Time, ChickWeight, by = ~Diet, cluster = ~Chick)
gain <- nearfit_contrast(growth)
gain$p_value
plot(gain, intervals = FALSE)

plot(nearfit_contrast(Ozone ~ Temp, airquality, family = poisson, covariates = ~Wind,
                      reference = 70, measure = "ratio"))
}
\keyword{smooth}
\keyword{htest}
