\name{nearfit_xy}
\alias{nearfit_xy}
\alias{print.nearfit_result}
\alias{as.data.frame.nearfit_result}
\title{Local Polynomial Regression on Vectors}
\description{
  The fit of \code{\link{nearfit}} without the cost of a model frame. Double vectors are not copied.
}
\usage{
nearfit_xy(x, y, ...)
}
\arguments{
  \item{x}{the predictor, or a matrix or data frame of two to four.}
  \item{y}{the response, or a matrix or data frame with a column for each.}
  \item{...}{any \link[=nearfit_options]{options}, and the vectors \code{weights}, \code{trials},
    \code{exposure}, \code{cluster} and \code{time} of \code{\link{nearfit}}. \code{by} is a vector of
    labels, which come back as \code{group}, or a list or data frame of them, which keep their names.
    \code{covariates} is a matrix, or a data frame whose factors are expanded. \code{absorb} and a
    two-way \code{cluster} have a column of labels for each set.}
}
\details{
  A row with a missing value is dropped and counted. With \code{at = "data"} it keeps its place.
}
\value{
  A list with the following components, each with a row for each target. They are matrices where
  there are several predictors, responses or quantiles. \code{as.data.frame} makes a table of them.
  \item{x}{the targets.}
  \item{estimate, se}{the estimate and its standard error.}
  \item{lower, upper}{the confidence interval. It allows for bias.}
  \item{pred_lower, pred_upper, band_lower, band_upper}{the prediction interval and the
    simultaneous band, if asked for.}
  \item{bandwidth, count}{the radius of the window, and the rows that carry weight in it.}
  \item{status}{a factor: \code{"ok"}, or flags joined by \code{"+"}. They are \code{empty} (no
    rows, so no estimate), \code{reduced} (a lower degree was used), \code{unstable} (a large
    variance), \code{extrapolated}, \code{widened} (a selected bandwidth was enlarged),
    \code{unconverged} and, for a surface, \code{distant} (far from every row).}
  It also has the list \code{facts}, which describes the whole fit; the \code{notices}, which are
  raised as one warning, and their \code{notice_codes}; with \code{by} the data frame \code{groups};
  with controls \code{coefficients} and \code{bins};
  and with \code{extras = "residuals"} the data frame \code{rows}.
}
\section{Conditions}{
  Warnings have the class \code{"nearfit_warning"}, and the \code{codes} of their notices, such as
  \code{"flagged"}. Errors have the class \code{"nearfit_error"},
  and one of \code{"nearfit_option_error"}, \code{"nearfit_data_error"} and
  \code{"nearfit_memory_error"}. Their \code{cause} is \code{"unknown"} (a name), \code{"value"},
  \code{"conflict"}, \code{"no_rows"}, \code{"row"}, \code{"range"} or \code{"other"}, and
  \code{row} is the row at fault, if there is one. Messages may be reworded; these stay.
}
\examples{
x <- runif(1e5)
y <- sin(6 * x) + rnorm(1e5)
smooth <- nearfit_xy(x, y, span = 0.3, at = "data", intervals = "none")$estimate

nearfit_xy(x, y, at = c(0, 0.5), deriv = 1)
}
\keyword{smooth}
