#define NF_BUILD_AVX512
#include "local/routines_simd.h"
NF_END_TARGET
