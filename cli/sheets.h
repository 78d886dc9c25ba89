/* Lays a result out as sheets, in the user's names and units. */
#ifndef CLI_SHEETS_H
#define CLI_SHEETS_H

#include "job.h"
#include "write/sheet.h"

/* It shares the table's values, and rescales derivatives among them. */
sheet table_sheet(const job *work, const nf_table *table);

/* The input's own columns, then the fit and the residual. */
sheet appended_sheet(const job *work);

/* The facts, with a row for each group. Groups have their notices as a last column. */
sheet summary_sheet(const job *work);

/* The same, from a table like the library's "groups". */
sheet summary_of_groups(const job *work, const nf_table *groups);

#endif
