#define NF_BUILD_BASELINE
#include "spline/loops_simd.h"
NF_END_TARGET
