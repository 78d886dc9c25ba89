/* Presents a finished job. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "job.h"
#include "write/destination.h"

void draw_picture(job *work, destination *out);

/* The tables, and then the summary and the notices on standard error. It rescales derivatives in
 * place, so it comes last. */
void write_report(const job *work, destination *out);

#endif
