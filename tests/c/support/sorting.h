/* The C library's sort, so that what is expected owes nothing to nearfit's. */
#ifndef TESTS_SORTING_H
#define TESTS_SORTING_H

#include <stddef.h>

void sort_doubles(double *values, size_t count);
void sort_long_doubles(long double *values, size_t count);

#endif
