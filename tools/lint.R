# Lints the R files named on the command line.

# lintr looks a package's own names up in its namespace, or failing that in the workspace.
for (file in list.files("r/R", full.names = TRUE)) sys.source(file, globalenv())
registered <- grep("ROUTINE\\(.*\\), [0-9]", readLines("r/src/compute.c"), value = TRUE)
for (routine in sub('.*"(.*)".*', "C_\\1", registered)) assign(routine, NULL)

options(lintr.linter_file = normalizePath(".lintr"))
found <- Filter(length, lapply(commandArgs(trailingOnly = TRUE), lintr::lint))
for (lints in found) print(lints)
quit(status = length(found) > 0L)
