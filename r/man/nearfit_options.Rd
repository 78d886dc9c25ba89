\name{nearfit_options}
\alias{nearfit_options}
\title{The Options of a Fit}
\description{
  The options that \code{\link{nearfit}} and \code{\link{nearfit_xy}} take by name. \code{NULL}
  leaves one at its default, and one that does not apply is refused. \code{nearfit_options} lists
  those of any function of the package.
}
\usage{
nearfit_options(of = "nearfit")
}
\arguments{
  \item{of}{the name of a function, such as \code{"nearfit_rd"}.}
}
\section{The window}{
  Give at most one of the first three.
  \describe{
    \item{\code{bandwidth}}{the radius in the units of x: one, one for each target, or one for each
      predictor. Or a selector: \code{"auto"} (the default), \code{"rot"}, \code{"plugin"},
      \code{"cv"}, \code{"gcv"} or \code{"aicc"}.}
    \item{\code{span}}{the share of the rows in each window, or a selector for it.}
    \item{\code{neighbors}}{the number of rows in each window.}
    \item{\code{kernel}}{\code{"epanechnikov"}, \code{"biweight"}, \code{"triweight"},
      \code{"triangular"}, \code{"tricube"}, \code{"uniform"} or \code{"gaussian"}. The default is
      tricube with \code{span} or \code{neighbors}, biweight if neither a window nor a degree is
      given, and otherwise Epanechnikov.}
  }
}
\section{What is estimated}{
  \describe{
    \item{\code{at}}{the targets, or \code{"data"} for every row. With several predictors, a
      matrix or a data frame.}
    \item{\code{grid}}{instead, this many even targets across the data: by default 200 for a curve.}
    \item{\code{degree}}{from 0 to 7, or \code{"auto"}. The default is \code{deriv + 1}, or
      \code{"auto"} if the window and the kernel are not given either.}
    \item{\code{deriv}}{the derivative to estimate; 0 by default.}
    \item{\code{per}}{a \code{difftime}: what a derivative in time is per. By default a day.}
    \item{\code{period}}{x wraps around with this period, as hours of the day do.}
    \item{\code{robust}}{the number of passes that discount outliers; 0 by default.}
    \item{\code{family}}{\code{gaussian}, \code{binomial} or \code{poisson}, as a name or as in
      \code{\link{glm}}, with the usual link.}
    \item{\code{quantile}}{probabilities: fit these quantiles in place of the mean.}
    \item{\code{scale}}{\code{FALSE} leaves several predictors in their own units.}
    \item{\code{tolerance}}{with several predictors, allows interpolation with this error.}
  }
}
\section{Uncertainty}{
  \describe{
    \item{\code{intervals}}{any of \code{"confidence"} (the default), \code{"prediction"} and
      \code{"band"}; or \code{"none"}, which is much the fastest.}
    \item{\code{level}}{their coverage; 0.95 by default.}
    \item{\code{variance}}{\code{"model"}, \code{"hac"}, \code{"hc0"} to \code{"hc3"}, \code{"nn"} or
      \code{"constant"}. \code{"hac"} takes the errors to be serially correlated; by default, they
      are tested for it.}
    \item{\code{bias}}{what the intervals are for. \code{"auto"}, the default, allows for smoothing
      bias, and \code{"corrected"} removes it with the next degree: both are for the true curve.
      \code{"ignored"} is for the curve as this window smooths it, and \code{"bounded"} for any curve
      within \code{curvature}.}
    \item{\code{curvature}}{with \code{bias = "bounded"}, the most that the second derivative can be.
      The default is a rule of thumb.}
    \item{\code{extras}}{\code{"corrected"} adds the bias-corrected estimate and its standard error,
      and \code{"residuals"} the table \code{rows}.}
  }
}
\section{Running}{
  \describe{
    \item{\code{threads}}{the most threads to use. The default is
      \code{getOption("nearfit.threads", 2)}. Results do not depend on it.}
    \item{\code{instructions}}{the widest vector instructions to use: \code{"baseline"},
      \code{"avx2"} or \code{"avx512"}.}
  }
}
\value{
  A data frame with a row for each form of each \code{option}: its \code{meaning}, with the C
  library's default in brackets, and the \code{words} that it accepts.
}
\examples{
nearfit_options("nearfit_rd")[c("option", "meaning")]
}
