#define NF_BUILD_BASELINE
#include "partial/loops_simd.h"
NF_END_TARGET
