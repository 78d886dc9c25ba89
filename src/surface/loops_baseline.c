#define NF_BUILD_BASELINE
#include "base/vector.h"

#include "surface/sum_loops.h"

NF_END_TARGET
