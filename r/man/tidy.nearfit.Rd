\name{tidy.nearfit}
\alias{tidy.nearfit}
\alias{glance.nearfit}
\alias{augment.nearfit}
\alias{tidy.nearfit_result}
\alias{glance.nearfit_result}
\title{Tidy Tables of a Fit}
\description{
  Methods for the generics of \pkg{broom}. \code{tidy} and \code{glance} also take the results of
  \code{\link{nearfit_xy}}, \code{\link{nearfit_rd}} and the other functions.
}
\usage{
\method{tidy}{nearfit}(x, conf.level = NULL, ..., conf.int = NULL, exponentiate = FALSE,
        parametric = FALSE)
\method{tidy}{nearfit_result}(x, conf.level = NULL, ..., conf.int = NULL,
        exponentiate = FALSE, parametric = FALSE, component = NULL)
\method{glance}{nearfit}(x, ...)
\method{augment}{nearfit}(x, data = NULL, newdata = NULL, se_fit = FALSE,
        interval = c("none", "confidence", "prediction", "band"),
        conf.level = NULL, ...,
        type.predict = NULL, type.residuals = "response")
}
\arguments{
  \item{x}{a model from \code{\link{nearfit}}.}
  \item{conf.level}{the intervals' coverage. The default is the model's. Other results hold no
    data to fit again, so they refuse any level but their own.}
  \item{conf.int}{whether to give the confidence limits. The default is to give them if the fit
    has them.}
  \item{exponentiate}{whether to give binomial or Poisson coefficients and their limits as ratios.
    A curve refuses it: probabilities and rates are not on a log scale.}
  \item{parametric}{whether to give the covariates' coefficients in place of the curve.}
  \item{component}{the name of a table of the result to give in place of the main one, such as
    \code{"balance"} or \code{"placebo"} of \code{\link{nearfit_rd}}.}
  \item{data}{the data that the model was fitted to, in the same order or with the same row names.
    The default is its model frame.}
  \item{type.predict}{the \code{type} of \code{\link{predict.nearfit}}.}
  \item{type.residuals}{only \code{"response"}.}
  \item{newdata, se_fit, interval}{as in \code{\link{predict.nearfit}}.}
  \item{...}{for \code{augment}, \link[=nearfit_options]{options} to change.}
}
\value{
  A tibble, or a data frame if \pkg{tibble} is not installed. \code{tidy} has a row for each target
  and curve, which its last column, \code{term}, names. \code{glance} has one row of the fit's facts,
  or one for each group.
  \code{augment} adds \code{.fitted}, any of
  \code{.lower}, \code{.upper} and \code{.se.fit}, and for the model's own rows \code{.resid} and
  \code{.hat}. With controls, \code{.fitted} is the curve at their means, as its limits are, and
  \code{.offset} is what a row's own controls add to it on the link's scale.
}
\examples{
if (requireNamespace("generics", quietly = TRUE)) {
  model <- nearfit(eruptions ~ waiting, faithful)
  print(generics::tidy(model))
  print(generics::glance(model))
  print(generics::augment(model, interval = "confidence"))
}
}
