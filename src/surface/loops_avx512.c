#define NF_BUILD_AVX512
#include "base/vector.h"

#include "surface/sum_loops.h"

NF_END_TARGET
