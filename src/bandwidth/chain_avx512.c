#define NF_BUILD_AVX512
#include "bandwidth/chain_simd.h"
NF_END_TARGET
