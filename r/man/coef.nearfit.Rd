\name{coef.nearfit}
\alias{coef.nearfit}
\alias{coef.nearfit_result}
\alias{confint.nearfit}
\title{The Covariates' Coefficients}
\description{
  The linear part of a fit with \code{covariates}. For the binomial and Poisson families, it is on
  the scale of the log odds or the log rate.
}
\usage{
\method{coef}{nearfit}(object, ...)
\method{coef}{nearfit_result}(object, ...)
\method{confint}{nearfit}(object, parm, level = NULL, ...)
}
\arguments{
  \item{object}{a model from \code{\link{nearfit}}. \code{coef} also takes the results of
    \code{\link{nearfit_xy}} and \code{\link{nearfit_contrast}}.}
  \item{parm}{the terms, by name or number. The default is all.}
  \item{level}{the coverage. The default is the model's.}
  \item{...}{refused.}
}
\value{
  \code{coef} gives a named vector, a matrix with a column for each of several responses, or
  \code{NULL} if there are no covariates. With groups, a name is like \code{"Female: education"}.
  A covariate that was left out has \code{NaN}. \code{confint} gives a matrix of limits.

  \code{object$coefficients} is the whole table: \code{term}, \code{estimate}, \code{se},
  \code{lower}, \code{upper} and \code{p_value}. So is \code{tidy(object, parametric = TRUE)}, under
  \pkg{broom}'s names.
}
\examples{
model <- nearfit(Ozone ~ Temp, airquality, covariates = ~ Wind + factor(Month))
coef(model)
confint(model, "Wind", level = 0.9)
}
