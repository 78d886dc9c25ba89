#define NF_BUILD_BASELINE
#include "select/risk_simd.h"
NF_END_TARGET
