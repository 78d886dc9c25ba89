#define NF_BUILD_AVX512
#include "smooth/likelihood_simd.h"
NF_END_TARGET
