\name{nearfit_shape}
\alias{nearfit_shape}
\alias{nearfit_shape.nearfit}
\alias{nearfit_shape.formula}
\alias{nearfit_shape.default}
\alias{plot.nearfit_shape}
\title{Tests of a Curve's Shape}
\description{
  Tests whether a curve is flat, linear, increasing or decreasing, and finds its peak and its
  average slope.
}
\usage{
nearfit_shape(x, ...)
\method{nearfit_shape}{nearfit}(x, null = NULL, ...)
\method{nearfit_shape}{formula}(formula, data, null = NULL, weights, subset,
        na.action = getOption("na.action"), ...,
        by, covariates, absorb, trials, exposure, cluster, time)
\method{nearfit_shape}{default}(x, y, null = NULL, ...)
\method{plot}{nearfit_shape}(x, ..., intervals = TRUE)
}
\arguments{
  \item{x, y}{a model from \code{\link{nearfit}}, or vectors as in \code{\link{nearfit_xy}}. For
    \code{plot}, the result.}
  \item{formula, data, weights, subset, na.action, by, covariates, absorb, trials, exposure, cluster,
    time}{as in \code{\link{nearfit}}, with one predictor. The response may be a matrix.}
  \item{null}{the hypothesis of \code{p_value}: \code{"flat"} (the default), \code{"linear"},
    \code{"increasing"} or \code{"decreasing"}. A small value speaks against it.}
  \item{...}{options for the window, \code{family}, \code{level} and \code{per}; see
    \code{nearfit_options("nearfit_shape")}. For \code{plot}, graphical parameters.}
  \item{intervals}{whether to draw the curve's ribbon.}
}
\details{
  A model is taken as in \code{\link{nearfit_contrast}}. The window bears on the peak and the
  average slope, and not on the tests.

  A formula's \code{na.action} drops a row from every response if one lacks it.
  \code{na.action = na.pass} lets each keep its own rows.

  \code{plot} draws the curve of one response, with a bar that spans the interval for its peak.
}
\value{
  A list with a row for each group and response. \code{as.data.frame} and \code{tidy} make a table
  of these components, which follow any labels:
  \item{response}{the column's name, if there are several.}
  \item{p_value, p_flat, p_linear, p_increasing, p_decreasing}{the test of \code{null}, and of each
    shape.}
  \item{peak, peak_lower, peak_upper}{where the curve is highest, and an interval for that place.
    They have the predictor's class.}
  \item{average_slope, average_slope_se}{the slope averaged over the rows, on the response's scale.
    Along dates or times it is per day, or per \code{per}.}
  \item{rows}{the number used.}
}
\examples{
model <- nearfit(Ozone ~ Solar.R, airquality, covariates = ~Wind)
shape <- nearfit_shape(model, "linear")
shape
plot(shape)

nearfit_shape(mtcars$wt, mtcars[c("mpg", "hp", "qsec")], "increasing")
}
\keyword{smooth}
\keyword{htest}
