#define NF_BUILD_AVX512
#include "partial/loops_simd.h"
NF_END_TARGET
