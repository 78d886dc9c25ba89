#include "base/random.h"
#include "base/sort.h"

/* Moves the values below the pivot (or equal to it, if asked) to the front, without a branch. */
static inline size_t partition(double *values, size_t count, double pivot, bool with_equal) {
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += with_equal ? !(value > pivot) : value < pivot;
    }
    return front;
}

double nf_select(double *values, size_t count, size_t rank) {
    nf_random random = {count};
    while (count > 1) {
        double a = values[nf_random_bits(&random) % count];
        double b = values[nf_random_bits(&random) % count];
        double c = values[nf_random_bits(&random) % count];
        double pivot = NF_MAX(NF_MIN(a, b), NF_MIN(NF_MAX(a, b), c));
        size_t front = partition(values, count, pivot, false);
        if (rank < front) {
            count = front;
            continue;
        }
        /* The pivot is the least value: setting its ties aside makes progress. */
        if (front == 0 && rank < (front = partition(values, count, pivot, true)))
            return pivot;
        values += front;
        count -= front;
        rank -= front;
    }
    return values[0];
}

double nf_median(double *values, size_t count) {
    double upper = nf_select(values, count, count / 2);
    if (count % 2)
        return upper;
    double lower = values[0];
    for (size_t i = 1; i < count / 2; i++)
        lower = NF_MAX(lower, values[i]);
    return lower / 2 + upper / 2;
}
