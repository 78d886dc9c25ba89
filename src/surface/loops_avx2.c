#define NF_BUILD_AVX2
#include "base/vector.h"

#include "surface/sum_loops.h"

NF_END_TARGET
