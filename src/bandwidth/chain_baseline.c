#define NF_BUILD_BASELINE
#include "bandwidth/chain_simd.h"
NF_END_TARGET
