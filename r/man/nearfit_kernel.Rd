\name{nearfit_kernel}
\alias{nearfit_kernel}
\alias{nearfit_population_target}
\alias{nearfit_conditional_error}
\alias{nearfit_simulate}
\title{What Theory Says of a Fit}
\description{
  \code{nearfit_kernel} gives a kernel's moments, equivalent kernel and asymptotic constants, in the
  interior or at a boundary. \code{nearfit_population_target} gives the fit that unlimited data
  would give, and \code{nearfit_conditional_error} the exact bias and variance on a given design.
  \code{nearfit_simulate} runs a seeded Monte Carlo study.
}
\usage{
nearfit_kernel(kernel = NULL, ...)
nearfit_population_target(mean, density, ...)
nearfit_conditional_error(x, mean, at, ..., truth = NULL, sigma = NULL)
nearfit_simulate(...)
}
\arguments{
  \item{kernel}{the name of a kernel.}
  \item{mean}{the true mean: a function of one number, or for a design its values at \code{x}.}
  \item{density}{the density of x up to a factor: a function of one number.}
  \item{x, at}{the design and the targets.}
  \item{truth}{what the fit should give at each target: a function, or its values. The default is
    \code{mean}, if that is a function and no derivative is asked for.}
  \item{sigma}{the noise's standard deviation: a number, one for each row, or a function. The
    default is 1.}
  \item{...}{options, which \code{\link{nearfit_options}} lists for each function. Besides those of
    a fit, a kernel takes \code{boundary}, \code{support} and \code{order}; a population target
    \code{support}; and a simulation \code{mean}, \code{design}, \code{noise}, \code{sigma},
    \code{rows}, \code{replications} and \code{seed}.}
}
\value{
  \code{nearfit_population_target} gives a number for each target. The others give lists with
  \code{facts} and \code{notices}. For a kernel, the constants are the facts, beside the data frames
  \code{moments}, \code{matrix}, \code{kernels} and \code{equivalent}. A conditional error has
  \code{expected}, \code{bias}, \code{variance} and \code{mse}. A simulation has the data frames
  \code{simulation} and \code{slopes}.
}
\examples{
nearfit_kernel("epanechnikov", boundary = 0)$facts$relative_variance

# At a boundary, a local constant is biased by far more than a local line.
for (degree in 0:1) {
  print(nearfit_population_target(exp, dunif, support = c(0, 1), at = 0, bandwidth = 0.1,
                                  degree = degree) - exp(0))
}

nearfit_conditional_error(seq(0, 1, by = 0.01), exp, at = c(0, 0.5), bandwidth = 0.1)
nearfit_simulate(rows = 500, replications = 20)$slopes
}
