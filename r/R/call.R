# A result keeps the call that made it, for update() and vcov().

# `name` is that of the generic, since a method is not exported.
with_call <- function(result, name, call) {
  call[[1L]] <- call("::", quote(nearfit), as.name(name))
  `attr<-`(result, "call", call)
}

getCall.nearfit_result <- function(x, ...) {
  call <- attr(x, "call")
  if (is.null(call)) {
    fail("option", "this result keeps no call: it is part of a model, or was saved by version 0.1")
  }
  call
}

# stats' own method would look for the formula in the result.
update.nearfit_result <- function(object, formula, ..., evaluate = TRUE) {
  call <- getCall(object)
  if (!missing(formula)) {
    if (is.null(call[["formula"]])) {
      fail("option", "this result was not made from a formula, so it takes only named changes")
    }
    old <- as_formula(eval(call[["formula"]], parent.frame()), parent.frame())
    call[["formula"]] <- stats::update(old, formula)
  }
  changes <- match.call(expand.dots = FALSE)[["..."]]
  if (!all(nzchar(names_or_blanks(changes)))) {
    fail("option", "every change must have a name, as in level = 0.9")
  }
  call <- as.call(utils::modifyList(as.list(call), as.list(changes)))
  if (evaluate) eval(call, parent.frame()) else call
}
