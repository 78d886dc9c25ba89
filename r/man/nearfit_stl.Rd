\name{nearfit_stl}
\alias{nearfit_stl}
\title{Exact STL}
\description{
  Stands in for \code{\link[stats]{stl}}. It interpolates nothing, and takes linear time whatever
  the windows.
}
\usage{
nearfit_stl(x, s.window, s.degree = 0, t.window = NULL, t.degree = 1,
            l.window = NULL, l.degree = t.degree,
            s.jump = 1, t.jump = 1, l.jump = 1, robust = FALSE,
            inner = if (robust) 1 else 2, outer = if (robust) 15 else 0,
            na.action = NULL)
}
\arguments{
  \item{x, s.window, s.degree, t.window, t.degree, l.window, l.degree, robust, inner, outer}{as in
    \code{stl}.}
  \item{s.jump, t.jump, l.jump}{as in \code{stl}, but 1 by default. Jumps save no time here.}
  \item{na.action}{a function that is applied to \code{x}. A missing value that is left is an error;
    \code{\link{nearfit_decompose}} takes them.}
}
\details{
  With the same jumps it agrees with \code{stl} to 1e-8, except in two cases. On a long series,
  \code{stl} drops the slope of its local lines. In a robust fit of an even number of rows, its scale
  is not quite the median's.
}
\value{
  An object of class \code{"stl"}, with the subclass \code{"nearfit_stl"} for \code{tidy},
  \code{glance} and \code{autoplot}.
}
\examples{
plot(nearfit_stl(log(co2), s.window = 21))
}
