/* Presents a finished job. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "job.h"
#include "write/destination.h"

/* The tables, and then the summary and the notices on standard error. It rescales derivatives in
 * place, so it comes last. */
void write_report(const job *work, destination *out);

/* Its parts on standard error: what stands for the summary of many groups, and the notices. */
void show_totals(size_t groups, double rows, double dropped);
void show_notices(const job *work);

#endif
