\name{nearfit_bandwidth}
\alias{nearfit_bandwidth}
\alias{nearfit_bandwidth.default}
\alias{nearfit_bandwidth.formula}
\alias{plot.nearfit_bandwidth}
\title{Select a Bandwidth or a Span}
\description{
  Runs a selector without fitting.
}
\usage{
nearfit_bandwidth(x, ...)
\method{nearfit_bandwidth}{default}(x, y, ...)
\method{nearfit_bandwidth}{formula}(formula, data, weights, subset,
                  na.action = getOption("na.action"), ...,
                  by, trials, exposure, cluster, time)
}
\arguments{
  \item{x, y}{the predictor and the response.}
  \item{formula, data, weights, subset, na.action, by, trials, exposure, cluster, time}{as in
    \code{\link{nearfit}}.}
  \item{...}{\code{method}, one of \code{"auto"} (the default), \code{"rot"}, \code{"plugin"},
    \code{"cv"}, \code{"gcv"} and \code{"aicc"}; or such a name as \code{span}, to select a span.
    Other \link[=nearfit_options]{options} describe the fit that the choice is for.}
}
\value{
  A list of the \code{value}, the \code{method}, the data frame \code{criterion} with each
  candidate's score, \code{facts} and \code{notices}. The automatic bandwidth varies along x: its
  \code{value} is the median, and the data frame \code{profile} has the rest. \code{plot} draws the
  criterion or the profile. With \code{by}, \code{value} has an element for each group.
}
\examples{
choice <- nearfit_bandwidth(eruptions ~ waiting, faithful, method = "cv")
choice$value
plot(choice)

nearfit_bandwidth(faithful$waiting, faithful$eruptions, span = "aicc")$value
}
