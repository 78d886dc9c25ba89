\name{nearfit_rd}
\alias{nearfit_rd}
\alias{nearfit_rd.default}
\alias{nearfit_rd.formula}
\alias{plot.nearfit_rd}
\title{Regression Discontinuity and Kink Designs}
\description{
  Estimates the jump in the mean of y, or in its slope, where x reaches a cutoff, with robust
  bias-corrected inference.
}
\usage{
nearfit_rd(x, ...)
\method{nearfit_rd}{default}(x, y, ...)
\method{nearfit_rd}{formula}(formula, data, weights, subset,
           na.action = getOption("na.action"), ..., by, treatment, cluster,
           time, absorb, balance)
}
\arguments{
  \item{x, y}{the running variable and the outcome.}
  \item{formula}{\code{outcome ~ running}. Any further terms are covariates. They may be factors,
    and may interact with each other but not with the running variable.}
  \item{data, weights, subset, na.action, by, cluster, time, absorb}{as in \code{\link{nearfit}}.}
  \item{treatment}{the treatment received, which makes the design fuzzy.}
  \item{balance}{covariates that should not jump at the cutoff, as in \code{~ age + sex}. Adds a
    table of their jumps, and the fact \code{balance_p_value}. A missing value here drops no row
    from the estimate.}
  \item{...}{the options below. With \code{x} and \code{y}, also the vectors \code{weights},
    \code{treatment}, \code{cluster}, \code{time}, \code{absorb} and \code{by}, and the matrices
    \code{covariates} and \code{balance}.}
}
\section{Options}{
  \describe{
    \item{\code{cutoff}}{0 by default. A row at the cutoff is on its right.}
    \item{\code{deriv}}{1 estimates a kink.}
    \item{\code{degree}, \code{bias_degree}}{of the fits, and of those that estimate their bias.}
    \item{\code{bandwidth}}{one, one for each side, or a selector. The default, \code{"mserd"}, and
      \code{"msetwo"} minimise mean squared error with one bandwidth or two; \code{"cerrd"} and
      \code{"certwo"} minimise coverage error. The forms \code{"msesum"}, \code{"msecomb1"} and
      \code{"msecomb2"}, and the same with \code{cer}, serve the sum of the sides or combine the others.}
    \item{\code{bias_bandwidth}}{with a given bandwidth, that of the bias fits.}
    \item{\code{kernel}}{\code{"triangular"} by default.}
    \item{\code{bias}}{\code{"corrected"}, \code{"ignored"} for the conventional interval, or
      \code{"bounded"} for one that holds the worst case.}
    \item{\code{curvature}}{with a bounded bias, the greatest second derivative. The default is a
      rule of thumb.}
    \item{\code{variance}}{\code{"nn"}, or \code{"hc0"} to \code{"hc3"}. \code{"hac"} allows for
      serial errors, as the default does if they are plain.}
    \item{\code{level}}{the intervals' coverage; 0.95 by default.}
    \item{\code{mass_points}}{\code{FALSE} selects bandwidths as if no x were tied.}
    \item{\code{density}}{\code{TRUE} tests whether the density of x jumps at the cutoff.}
    \item{\code{placebo}}{false cutoffs at which to tabulate the jump; \code{TRUE} takes the
      quartiles of each side.}
    \item{\code{donut}}{radii within which to leave out the rows; \code{TRUE} chooses them.}
    \item{\code{sensitivity}}{\code{TRUE} adds a table of the effect against the bandwidth.}
    \item{\code{bins}}{the number of binned means that \code{plot} draws on each side.}
  }
}
\value{
  A list with the \code{estimate} and its \code{se}; the interval from \code{lower} to \code{upper},
  \code{z} and \code{p_value}, which rest on \code{corrected} and \code{robust_se}; the bandwidths;
  data frames such as \code{sides}; \code{facts} and \code{notices}. There are methods for
  \code{summary}, \code{plot}, \code{autoplot}, \code{update}, \code{\link[=coef.nearfit]{coef}},
  \code{confint}, \code{vcov}, \code{nobs}, \code{tidy} and \code{glance}. They keep to the
  \code{level} of the fit, and refuse another. With \code{by}, each group has its own effect and
  bandwidths, and the table \code{difference} tests that the effects are equal.
  \code{tidy(x, component = "balance")} gives a further table.
}
\references{
  Calonico, S., Cattaneo, M. D. and Titiunik, R. (2014) Robust nonparametric confidence intervals
  for regression-discontinuity designs. \emph{Econometrica} \bold{82}, 2295--2326.
}
\examples{
set.seed(1)
pupils <- data.frame(score = runif(2000, 0, 100))
pupils$later <- with(pupils, 0.5 * score + 8 * (score >= 60) + rnorm(2000, sd = 5))
jump <- nearfit_rd(later ~ score, pupils, cutoff = 60)
confint(jump)
plot(jump)

checked <- update(jump, density = TRUE, placebo = TRUE, donut = TRUE)
summary(checked)
plot(checked, table = "placebo")
}
