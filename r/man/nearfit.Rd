\name{nearfit}
\alias{nearfit}
\alias{nearfit-package}
\alias{print.nearfit}
\alias{summary.nearfit}
\alias{as.data.frame.nearfit}
\title{Local Polynomial Regression}
\description{
  Fits a smooth curve or surface exactly, with a bandwidth selected from the data and intervals
  that allow for bias. It is used as \code{\link{loess}} is.
}
\usage{
nearfit(formula, data, weights, subset, na.action = getOption("na.action"), ...,
        by, covariates, absorb, trials, exposure, cluster, time)
}
\arguments{
  \item{formula}{a response and one to four predictors, as in \code{y ~ x} or
    \code{y ~ x1 + x2}. \code{cbind(y1, y2) ~ x} fits several responses. A predictor holds
    numbers, dates, times or durations.}
  \item{data, subset, na.action}{as in \code{\link{lm}}.}
  \item{weights}{relative prior weights. A row of weight 0 is dropped.}
  \item{...}{options such as \code{span}, \code{bandwidth}, \code{degree}, \code{deriv},
    \code{robust}, \code{family} and \code{quantile}: see \code{\link{nearfit_options}}.}
  \item{by}{labels of groups, as in \code{by = ~sex} or \code{by = ~ sex + region}.}
  \item{covariates}{linear controls, as in \code{~ school + region}; or a vector, matrix or data
    frame of them.}
  \item{absorb}{labels of fixed effects, as in \code{~ state + year}; \code{a:b} crosses two.}
  \item{trials}{for the binomial family, what the response counts out of.}
  \item{exposure}{for the Poisson family, what the response counts over.}
  \item{cluster}{labels of any type. Errors may be correlated within a cluster.
    \code{~ a + b} clusters two ways, and \code{~ a:b} by their crossing.}
  \item{time}{the serial order of the rows, when it is not the predictor.}
}
\details{
  \code{weights} and the arguments from \code{by} on are looked up in \code{data}, as the formula's
  variables are. Each may also be a formula, as in \code{cluster = ~state}. \code{subset} and
  \code{na.action} apply to them all.

  The predictors of a surface always interact, so \code{x1 + x2} and \code{x1 * x2} are the same.
  Arithmetic goes inside \code{I()}. A term that cannot be honoured is refused: \code{x^2},
  \code{x | g}, \code{- 1}, \code{offset()}, a basis such as \code{poly(x, 2)}, or a \code{Surv}
  response. Columns of class \code{integer64} need \pkg{bit64} to be installed, and those with
  SPSS's codes for missing values need \pkg{haven}.

  The defaults are not those of \code{loess}. For the curve of
  \code{loess(surface = "direct")}, give \code{span = 0.75, degree = 2}; for its
  \code{family = "symmetric"}, add \code{robust = 3}.

  A binomial response may be written as for \code{\link{glm}}: zeros and ones, logical values, a
  factor whose first level is failure, \code{cbind(successes, failures)}, or proportions with the
  trials as \code{weights}. For the Poisson family, give \code{exposure = e} in place of
  \code{offset(log(e))}. Estimates, fitted values and residuals are per trial, or per unit of
  exposure.
}
\section{Controls}{
  With \code{covariates} or \code{absorb}, the model is partially linear: a curve in one predictor,
  plus linear terms, plus an effect for each level. Covariates are expanded and named as in
  \code{\link{lm}}, so factors, interactions, \code{poly} and \code{splines::ns} all work, and a dot
  stands for the variables that no other argument uses. Effects are not reported, and need no dummies.

  The curve and its predictions are at the controls' means; with \code{by}, at each group's own.
  Fitted values and residuals are the whole model's. \code{print}, \code{summary} and
  \code{\link[=coef.nearfit]{coef}} give the coefficients. \code{plot} shows binned means of the
  adjusted response, which are the table \code{bins}.
}
\section{Groups}{
  With \code{by}, each group is fitted on its own, in parallel, and gets the numbers that it would
  alone. Labels may be of any type. Each table starts with them, under their own names, and has the
  groups in the order in which they first appear. A label that has the name of a result's column
  gets a suffix, as in \code{count.1}. \code{subset} and \code{na.action} apply to the labels too.

  The data frame \code{groups} has a row for each group, with its facts and notices; \code{facts}
  has those that all share, and the totals. A group that cannot be fitted is a notice, unless none
  can. Each has 200 targets by default, so give very many groups a small \code{grid}.
}
\section{Dates and times}{
  With a predictor of class \code{Date}, \code{POSIXct} or \code{difftime}, \code{at} has the same
  class, and \code{bandwidth} is a \code{difftime} or a number in the units that \R would add to
  the predictor: days for a date and seconds for a time. A derivative is per day, or per the
  \code{difftime} given as \code{per}. Among several predictors, a date counts as a number of
  days and a time as a number of seconds, in results too.
}
\value{
  An object of class \code{"nearfit"}. It has its own copy of the rows, so later changes to
  \code{data} do not reach it. It may be saved or sent to another process: it then holds just its
  data and options, and is fitted once more at its first prediction. Its component \code{curve} is
  the fit at the targets, as \code{\link{nearfit_xy}} gives it, and \code{as.data.frame} makes a
  table of that. \code{facts}, \code{groups}, \code{coefficients}, \code{bins}, \code{notices},
  \code{notice_codes}, \code{x}, \code{y}, \code{weights}, \code{fitted} and \code{residuals} can be had with \code{$}.

  There are methods for \code{print}, \code{summary}, \code{\link[=plot.nearfit]{plot}},
  \code{\link[=predict.nearfit]{predict}}, \code{\link[=fitted.nearfit]{fitted}} and its
  relatives, and \code{\link[=tidy.nearfit]{tidy}}, \code{glance} and \code{augment}.
  \code{\link{update}} and \code{\link{model.frame}} work as usual. Every method refuses an argument
  that it cannot honour.
}
\section{ggplot2}{
  Give \code{geom_smooth} the options in \code{method.args}. There, \code{level} and one kind of
  \code{intervals} set the ribbon. A layer draws one curve, so each quantile needs its own.
  Controls are looked up among the plot's aesthetics. The raw rows do not scatter around an adjusted
  curve, so give \code{geom_point} the model's \code{bins}.
}
\references{
  Fan, J. and Gijbels, I. (1996) \emph{Local Polynomial Modelling and Its Applications}.
  Chapman and Hall.
}
\seealso{
  \code{\link{nearfit_xy}} for vectors, \code{\link{nearfit_bandwidth}},
  \code{\link{nearfit_contrast}}, \code{\link{nearfit_shape}}, \code{\link{nearfit_density}},
  \code{\link{nearfit_weights}}, \code{\link{nearfit_rd}} and \code{\link{nearfit_kernel}}.
}
\examples{
model <- nearfit(eruptions ~ waiting, faithful)
summary(model)
plot(model)
predict(model, data.frame(waiting = c(55, 80)), interval = "prediction")

slope <- update(model, deriv = 1)
like_loess <- update(model, span = 0.75, degree = 2)
quartiles <- update(model, quantile = c(0.25, 0.5, 0.75))
chance <- update(model, eruptions > 3 ~ ., family = binomial)

plot(nearfit(weight ~ Time, ChickWeight, by = ~Diet, span = 0.8))
plot(nearfit(Ozone ~ Temp, airquality, covariates = ~ Wind + Solar.R, absorb = ~Month))

if (requireNamespace("ggplot2", quietly = TRUE)) {
  library(ggplot2)
  ggplot(faithful, aes(waiting, eruptions)) + geom_point() + geom_smooth(method = nearfit)
}
}
\keyword{smooth}
\keyword{regression}
