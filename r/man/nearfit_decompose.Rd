\name{nearfit_decompose}
\alias{nearfit_decompose}
\alias{nearfit_decompose.default}
\alias{nearfit_decompose.ts}
\alias{nearfit_decompose.formula}
\alias{plot.nearfit_decomposition}
\title{Trend, Seasons and Remainder}
\description{
  Splits a series whose times may be uneven and whose values may be missing. The trend and its slope
  have intervals that allow for serial errors.
}
\usage{
nearfit_decompose(x, ...)
\method{nearfit_decompose}{default}(x, y, ...)
\method{nearfit_decompose}{ts}(x, ..., period = NULL)
\method{nearfit_decompose}{formula}(formula, data, weights, subset,
                  na.action = stats::na.pass, ..., by)
\method{plot}{nearfit_decomposition}(x, col = NULL, ...)
}
\arguments{
  \item{x, y}{the times and the values; or a time series; or a result to plot.}
  \item{period}{the length of each cycle, in the units of \code{x} or as a \code{difftime}. For a time
    series it is in the units of \code{time(x)}, and 1 by default. Otherwise the default is the one
    that plainly stands out.}
  \item{formula, data, weights, subset, na.action, by}{as in \code{\link{nearfit}}. By default a row
    whose value is missing is kept, and gets a trend and seasons.}
  \item{col}{the colour, or one for each group.}
  \item{...}{\code{period}, and these:
    \describe{
      \item{\code{bandwidth}}{the half-width of the trend's window. It is selected by default.}
      \item{\code{seasonal_bandwidth}}{the same for the drift of each season, or \code{"fixed"}.}
      \item{\code{multiplicative}}{\code{TRUE} decomposes \code{log(y)}, and gives parts whose product
        is \code{y}. The slope is then that of the trend's logarithm.}
      \item{\code{robust}, \code{intervals}, \code{level}, \code{bias}, \code{per}, \code{threads}}{as
        in \link{nearfit_options}.}
    }
  }
}
\value{
  A list with a value for each row in \code{x}, \code{y}, \code{trend}, \code{trend_lower},
  \code{trend_upper}, \code{seasonal} (a matrix if there are several periods), \code{remainder},
  \code{slope}, \code{slope_lower} and \code{slope_upper}; the data frame \code{seasons};
  \code{facts} and \code{notices}.
}
\seealso{\code{\link{nearfit_stl}}}
\examples{
parts <- nearfit_decompose(AirPassengers, multiplicative = TRUE)
plot(parts)
parts$seasons
}
