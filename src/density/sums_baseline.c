#define NF_BUILD_BASELINE
#include "density/sums_simd.h"
NF_END_TARGET
