/* Lays the groups' results out as sheets, in the user's names and units. */
#ifndef CLI_SHEETS_H
#define CLI_SHEETS_H

#include "job.h"
#include "write/sheet.h"

/* The result of the first group that has one. */
const nf_result *first_result(const job *work);

/* The tables of this name. Rows that stand for input rows are in input order. */
sheet table_sheet(const job *work, const char *name);

/* The input's own columns, then the fit and the residual. */
sheet appended_sheet(const job *work);

/* The facts, with a row for each group. */
sheet summary_sheet(const job *work);

#endif
