#ifndef NF_API_SHORTEST_H
#define NF_API_SHORTEST_H

#include "api/choice.h"

/* Completes a choice whose selection is to be the shortest. The options' intervals do not matter.
 */
nf_code nf_choose_shortest(nf_run *run, const nf_options *options, nf_choice *choice);

#endif
