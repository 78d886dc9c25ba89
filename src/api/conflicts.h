/* Which options and columns go together. docs/options.md prints the same table. */
#ifndef NF_API_CONFLICTS_H
#define NF_API_CONFLICTS_H

#include "base/run.h"

/* Beside the NF_FOR_ bits: the rows come through an accumulator. */
enum { NF_IN_PIECES = 1 << 16 };

/* Refuses the first conflict among the options as they were given, before any default. */
nf_code nf_refuse_conflicts(nf_run *run, unsigned command, const nf_data *data,
                            const nf_options *options);

#endif
