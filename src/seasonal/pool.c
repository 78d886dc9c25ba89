#include "seasonal/pool.h"

nf_code nf_pool_runs(nf_run *run, const nf_rows *rows, double width, nf_rows *means) {
    double *x, *y, *w, heaviest = 0;
    NF_NEW(run, x, rows->n);
    NF_NEW(run, y, rows->n);
    NF_NEW(run, w, rows->n);
    size_t n = 0;
    for (size_t i = 0; i < rows->n; n++) {
        double start = rows->x[i];
        x[n] = y[n] = w[n] = 0;
        do {
            double weight = rows->w ? rows->w[i] : 1;
            x[n] += weight * (rows->x[i] - start), y[n] += weight * rows->y[i], w[n] += weight;
        } while (++i + 1 < rows->n && n > 0 && rows->x[i] < start + width);
        x[n] = start + x[n] / w[n], y[n] /= w[n];
        heaviest = NF_MAX(heaviest, w[n]);
    }
    for (size_t i = 0; i < n; i++)
        w[i] /= heaviest;
    *means = (nf_rows){n, x, w, y, .responses = 1};
    return NF_OK;
}
