#define NF_BUILD_BASELINE
#include "smooth/likelihood_simd.h"
NF_END_TARGET
