\name{plot.nearfit}
\alias{plot.nearfit}
\alias{lines.nearfit}
\alias{autoplot.nearfit}
\alias{plot.nearfit_curve}
\alias{lines.nearfit_curve}
\title{Draw a Local Polynomial Fit}
\description{
  Draws the curve with a ribbon for each of its intervals, and a cross where the data are too thin
  or the target is past them. Two predictors give a contour map, which leaves such places blank.
  Each group of \code{by} has a colour, and up to 12 have a legend; grouped surfaces are refused.
}
\usage{
\method{plot}{nearfit}(x, points = TRUE, ..., intervals = TRUE)
\method{plot}{nearfit_curve}(x, ..., intervals = TRUE)
\method{lines}{nearfit}(x, ...)
\method{lines}{nearfit_curve}(x, col = NULL, lwd = 2, intervals = TRUE, ...)
}
\arguments{
  \item{x}{a result of \code{\link{nearfit}} or \code{\link{nearfit_xy}}.}
  \item{points}{whether to draw the rows: at most 20,000, evenly picked, and
    smaller and fainter the more there are. The curve of a derivative
    has none. With controls, binned means of the adjusted response take their place.}
  \item{col, lwd}{the colour of each curve or group, and the width of the lines.}
  \item{intervals}{whether to draw the ribbons.}
  \item{...}{graphical parameters of the axes and titles; \code{col}, \code{lwd} and \code{lty} for
    the curve; and \code{pch} and \code{cex} for the rows. One with nothing to change is refused.}
}
\section{Discontinuities}{
  \code{plot(x, ..., table = NULL)} draws a result of \code{\link{nearfit_rd}}: binned means and the two
  fits with their intervals, the cutoff, the bandwidth and the effect. A fuzzy design has its first stage
  below, unless it has groups or the page is already divided. \code{table} asks for another picture:
  \code{"stages"} for the first stage alone, \code{"density"} for the manipulation test, or
  \code{"sensitivity"}, \code{"placebo"} or \code{"donut"} for those estimates with their intervals.
}
\section{ggplot2}{
  \code{ggplot2::autoplot(x)} gives the picture of any model or result that \code{plot} draws, and of
  grouped surfaces, as an object to add scales and themes to. It takes \code{points}, \code{intervals}
  and \code{table} where \code{plot} does, and no graphical parameters.
}
\value{
  \code{x}, invisibly.
}
\examples{
model <- nearfit(eruptions ~ waiting, faithful, intervals = c("confidence", "prediction"))
plot(model)
lines(update(model, span = 1), col = "red", intervals = FALSE)

plot(nearfit(Ozone ~ Wind + Temp, airquality, span = 0.5))
}
