#define NF_BUILD_AVX2
#include "bandwidth/chain_simd.h"
NF_END_TARGET
