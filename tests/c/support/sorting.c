#include "support/sorting.h"

#include <stdlib.h>

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void sort_doubles(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
}

static int compare_long_doubles(const void *a, const void *b) {
    return (*(const long double *)a > *(const long double *)b) -
           (*(const long double *)a < *(const long double *)b);
}

void sort_long_doubles(long double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_long_doubles);
}
