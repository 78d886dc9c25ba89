#define NF_BUILD_BASELINE
#include "surface/sums_simd.h"
NF_END_TARGET
