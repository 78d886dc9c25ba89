/* Finds where the curve jumps: one difference between neighbouring x values that dwarfs those
 * around it, and that lasts. */
#ifndef NF_ROUGHNESS_JUMPS_H
#define NF_ROUGHNESS_JUMPS_H

#include "roughness/pyramid.h"

enum { NF_JUMPS_PER_BLOCK = 3 };

/* `jumps` gets the x values that follow one, ascending, and has room for NF_JUMPS_PER_BLOCK in each
 * block of the tier. Differences with a variance below `least_noise` are none. Gives their number.
 */
size_t nf_find_jumps(const nf_rows *distinct, const nf_tier *first_tier, double least_noise,
                     uint32_t *jumps);

#endif
