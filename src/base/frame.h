/* The columns of nf_data as one list, so that no other code has to know them all. */
#ifndef NF_BASE_FRAME_H
#define NF_BASE_FRAME_H

#include "base/run.h"

enum { NF_DATA_COLUMNS = 12 };

/* Puts copies of these rows, from the run's memory, in place of the columns. NULL means all. */
nf_code nf_take_rows(nf_run *run, nf_data *data, const uint32_t *rows, size_t count);

#endif
