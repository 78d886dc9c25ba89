#define NF_BUILD_AVX512
#include "base/vector.h"

#include "smooth/quantile_vector.h"

NF_END_TARGET
