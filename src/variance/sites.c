#include "variance/sites.h"

#include "base/vector.h"

#include <math.h>

/* From this many tied rows on, their scatter says enough, and unlike a contrast it has no bias. */
enum { SELF_SUFFICIENT_ROWS = 4 };

nf_code nf_sites_pool(nf_run *run, const nf_rows *rows, nf_sites *sites) {
    size_t count = 1;
    for (size_t i = 1; i < rows->n; i++)
        count += rows->x[i] != rows->x[i - 1];
    *sites = (nf_sites){.means = *rows};
    if (count == rows->n)
        return NF_OK;

    double *x, *w, *y;
    uint32_t *first;
    NF_NEW(run, x, count);
    NF_NEW(run, w, count);
    NF_NEW(run, y, count);
    NF_NEW(run, first, count + 1);
    for (size_t site = 0, row = 0; site < count; site++) {
        size_t begin = row;
        double weight = 0, offset = 0;
        for (; row < rows->n && rows->x[row] == rows->x[begin]; row++) {
            weight += nf_weight_of(rows, row);
            offset += nf_weight_of(rows, row) * (rows->y[row] - rows->y[begin]);
        }
        first[site] = (uint32_t)begin;
        x[site] = rows->x[begin];
        w[site] = weight;
        y[site] = rows->y[begin] + offset / weight;
    }
    first[count] = (uint32_t)rows->n;
    *sites = (nf_sites){{.n = count, .x = x, .w = w, .y = y, .responses = 1}, first};
    return NF_OK;
}

static double scatter_at(const nf_rows *rows, const nf_sites *sites, size_t site) {
    double scatter = 0;
    for (size_t row = sites->first[site]; row < sites->first[site + 1]; row++) {
        double deviation = rows->y[row] - sites->means.y[site];
        scatter += nf_weight_of(rows, row) * deviation * deviation;
    }
    return scatter;
}

NF_INLINE vec squared_contrast(nf_rows points, size_t middle, size_t count, size_t lag) {
    vec x[3], y[3], w[3];
    NF_UNROLL
    for (size_t i = 0; i < 3; i++) {
        size_t row = middle + i * lag - lag;
        x[i] = vec_load_some(points.x + row, count, 0);
        y[i] = vec_load_some(points.y + row, count, 0);
        w[i] = points.w ? vec_load_some(points.w + row, count, 1) : vec_all(1);
    }
    vec span = x[2] - x[0], a = vec_select(span > 0, (x[2] - x[1]) / span, vec_all(0.5)), b = 1 - a;
    vec contrast = a * (y[1] - y[0]) + b * (y[1] - y[2]);
    vec variance = points.w ? 1 / w[1] + a * a / w[0] + b * b / w[2] : 1 + a * a + b * b;
    return contrast * contrast / variance;
}

void nf_squared_contrasts(const nf_rows *points, size_t first, size_t count, size_t lag,
                          double *squares) {
    const nf_rows own = *points;
    size_t i = 0;
    for (; i + NF_LANES <= count; i += NF_LANES)
        vec_store(squares + i, squared_contrast(own, first + i, NF_LANES, lag));
    for (; i < count; i++)
        squares[i] = squared_contrast(own, first + i, 1, lag)[0];
}

void nf_site_noise(const nf_rows *rows, const nf_sites *sites, double *noise) {
    size_t count = sites->means.n;
    nf_squared_contrasts(&sites->means, 1, NF_MAX(count, 2) - 2, 1, noise + 1);
    noise[0] = count < 3 ? 0 : noise[1];
    noise[count - 1] = count < 3 ? 0 : noise[count - 2];

    for (size_t site = 0; sites->first && site < count; site++) {
        double tied = (double)nf_site_rows(sites, site), scatter = scatter_at(rows, sites, site);
        noise[site] =
            tied >= SELF_SUFFICIENT_ROWS ? scatter / (tied - 1) : (scatter + noise[site]) / tied;
    }
}

/* Under the right reading, light and heavy rows are equally noisy once their weight is allowed
 * for. The statistic is the correlation of log weight with log squared deviation from the
 * neighbours: its slope is near 0 for emphasis, and well below for precisions. */
nf_code nf_weights_are_precisions(nf_run *run, const nf_rows *rows, bool *precisions) {
    /* The neighbours' own noise dilutes the slope of precisions from -1 to about twice this. */
    static const double DIVIDING_SLOPE = -0.25;
    nf_block *mark = nf_mark(run);
    nf_rows unweighted = *rows;
    unweighted.w = NULL;
    nf_sites sites;
    NF_TRY(nf_sites_pool(run, &unweighted, &sites));

    const nf_rows *means = &sites.means;
    double count = 0, sum_w = 0, sum_e = 0, sum_ww = 0, sum_we = 0;
    for (size_t site = 0; site < means->n; site++) {
        bool tied = nf_site_rows(&sites, site) > 1;
        if (!tied && (site == 0 || site + 1 == means->n))
            continue;
        for (size_t i = nf_site_begin(&sites, site); i < nf_site_begin(&sites, site + 1); i++) {
            double deviation = rows->y[i] - means->y[site];
            double square = deviation * deviation;
            if (!tied)
                nf_squared_contrasts(means, site, 1, 1, &square);
            if (!(square > 0))
                continue;
            double log_w = log(rows->w[i] / rows->w[0]), log_e = log(square);
            count++;
            sum_w += log_w;
            sum_e += log_e;
            sum_ww += log_w * log_w;
            sum_we += log_w * log_e;
        }
    }
    *precisions =
        count * sum_we - sum_w * sum_e <= DIVIDING_SLOPE * (count * sum_ww - sum_w * sum_w);
    nf_release(run, mark);
    return NF_OK;
}
