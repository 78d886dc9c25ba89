#define NF_BUILD_AVX2
#include "smooth/likelihood_simd.h"
NF_END_TARGET
