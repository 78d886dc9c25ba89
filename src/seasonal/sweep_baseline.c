#define NF_BUILD_BASELINE
#include "seasonal/sweep_simd.h"
NF_END_TARGET
