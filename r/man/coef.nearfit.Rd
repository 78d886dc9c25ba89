\name{coef.nearfit}
\alias{coef.nearfit}
\alias{coef.nearfit_result}
\alias{confint.nearfit}
\alias{confint.nearfit_result}
\alias{vcov.nearfit}
\alias{vcov.nearfit_result}
\title{Estimates, Their Limits and Their Covariance}
\description{
  These methods give the same named terms: the coefficients if there are \code{covariates}, and
  otherwise what the result estimates.
}
\usage{
\method{coef}{nearfit}(object, ..., parametric = NULL)
\method{coef}{nearfit_result}(object, ..., parametric = NULL)
\method{confint}{nearfit}(object, parm, level = NULL, ..., parametric = NULL)
\method{confint}{nearfit_result}(object, parm, level = NULL, ..., parametric = NULL)
\method{vcov}{nearfit}(object, ..., parametric = NULL)
\method{vcov}{nearfit_result}(object, ..., parametric = NULL)
}
\arguments{
  \item{object}{a model from \code{\link{nearfit}}, or the result of another function.}
  \item{parm}{the terms, by name or number. The default is all.}
  \item{level}{the coverage. The default is the object's. Only a model takes another; for a result,
    use \code{update(object, level = 0.9)}.}
  \item{parametric}{\code{FALSE} gives the curve or contrast of a fit that has coefficients too.}
  \item{...}{refused.}
}
\section{Terms}{
  \describe{
    \item{coefficients}{each covariate, as in \code{"education"} or \code{"Female: education"}. For
      the binomial and Poisson families they are log odds or log rates.}
    \item{a curve, surface, density or contrast}{each target, as in \code{"sex = Male, age = 40"}.}
    \item{a discontinuity}{\code{"effect"}, or each group.}
    \item{a shape}{\code{"average_slope"}, which has a variance but no limits, and \code{"peak"},
      which has limits but no variance. A date counts as its number.}
    \item{a decomposition}{the trend at each row, which has limits but no covariance.}
    \item{a bandwidth}{\code{"window"}, which has neither.}
  }
}
\details{
  The limits allow for smoothing bias. The covariance is of the noise alone, and takes a selected
  window as given, so a test that is built on it rejects too often where the curve bends.

  \code{vcov} fits again. A result that is not a model holds no data, so its call is repeated where
  \code{vcov} is called, and the data must still be there unchanged. It takes up to 5,000 targets,
  and no \code{period}.

  The diagonal is the square of \code{se}. The correlations come from the fits' weights and the same
  errors as \code{se}: robust, clustered or serial, the last as an AR(1) series. A contrast's come
  from the spline that its band rests on. They are 0 between groups. They are \code{NA} between
  groups if there is a \code{cluster} or a \code{time}, and between responses, quantiles or the
  components of a gradient.
}
\value{
  \code{coef} gives a named vector, or for the coefficients of several responses a matrix. A
  covariate that was left out has \code{NaN}. \code{confint} and \code{vcov} give matrices.

  \code{object$coefficients} is the covariates' whole table: \code{term}, \code{estimate}, \code{se},
  \code{lower}, \code{upper} and \code{p_value}. So is \code{tidy(object, parametric = TRUE)}, under
  \pkg{broom}'s names.
}
\examples{
model <- nearfit(Ozone ~ Temp, airquality, covariates = ~ Wind + factor(Month), at = c(70, 80))
coef(model)
confint(model, "Wind", level = 0.9)
vcov(model, parametric = FALSE)
}
