#include "errors/distinct.h"

#include "base/vector.h"

#include <math.h>

nf_code nf_pool_distinct(nf_run *run, const nf_rows *rows, nf_distinct *distinct) {
    size_t count = 1;
    for (size_t i = 1; i < rows->n; i++)
        count += rows->x[i] != rows->x[i - 1];
    *distinct = (nf_distinct){.means = *rows};
    if (count == rows->n)
        return NF_OK;

    double *x, *w, *y;
    uint32_t *first;
    NF_NEW(run, x, count);
    NF_NEW(run, w, count);
    NF_NEW(run, y, count);
    NF_NEW(run, first, count + 1);
    for (size_t point = 0, row = 0; point < count; point++) {
        size_t begin = row;
        double weight = 0, offset = 0;
        for (; row < rows->n && rows->x[row] == rows->x[begin]; row++) {
            weight += nf_weight_of(rows, row);
            offset += nf_weight_of(rows, row) * (rows->y[row] - rows->y[begin]);
        }
        first[point] = (uint32_t)begin;
        x[point] = rows->x[begin];
        w[point] = weight;
        y[point] = rows->y[begin] + offset / weight;
    }
    first[count] = (uint32_t)rows->n;
    *distinct = (nf_distinct){{.n = count, .x = x, .w = w, .y = y, .responses = 1}, first};
    return NF_OK;
}

NF_INLINE vec squared_contrast(nf_rows points, size_t middle, size_t count) {
    vec x[3], y[3], w[3];
    NF_UNROLL
    for (size_t i = 0; i < 3; i++) {
        size_t row = middle + i - 1;
        x[i] = vec_load_some(points.x + row, count, 0);
        y[i] = vec_load_some(points.y + row, count, 0);
        w[i] = points.w ? vec_load_some(points.w + row, count, 1) : vec_all(1);
    }
    vec span = x[2] - x[0], a = vec_select(span > 0, (x[2] - x[1]) / span, vec_all(0.5)), b = 1 - a;
    vec contrast = a * (y[1] - y[0]) + b * (y[1] - y[2]);
    vec variance = points.w ? 1 / w[1] + a * a / w[0] + b * b / w[2] : 1 + a * a + b * b;
    return contrast * contrast / variance;
}

void nf_squared_contrasts(const nf_rows *points, size_t first, size_t count, double *squares) {
    const nf_rows own = *points;
    size_t i = 0;
    for (; i + NF_LANES <= count; i += NF_LANES)
        vec_store(squares + i, squared_contrast(own, first + i, NF_LANES));
    for (; i < count; i++)
        squares[i] = squared_contrast(own, first + i, 1)[0];
}

double nf_mean_squared_contrast(const nf_rows *points, size_t begin, size_t end) {
    const nf_rows own = *points;
    if (own.n < 3)
        return 0;
    begin = NF_MIN(NF_MAX(begin, 1), own.n - 2);
    end = NF_MAX(NF_MIN(end, own.n - 1), begin + 1);
    vec sum = {0};
    size_t i = begin;
    for (; i + NF_LANES <= end; i += NF_LANES)
        sum += squared_contrast(own, i, NF_LANES);
    for (; i < end; i++)
        sum[0] += squared_contrast(own, i, 1)[0];
    return vec_sum(sum) / (double)(end - begin);
}

/* Under the right reading, light and heavy rows are equally noisy once their weight is allowed
 * for. The statistic is the correlation of log weight with log squared deviation from the
 * neighbours: its slope is near 0 for emphasis, and well below for precisions. */
