#define NF_BUILD_BASELINE
#include "base/vector.h"

#include "smooth/quantile_vector.h"

NF_END_TARGET
