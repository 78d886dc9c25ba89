#define NF_BUILD_AVX2
#include "base/vector.h"

#include "smooth/quantile_vector.h"

NF_END_TARGET
