#include "support/glm.h"

#include <math.h>
#include <stdlib.h>

typedef long double real;
enum { TERMS = NF_MAX_DEGREE + 1 };

typedef struct row {
    real u, weight, count, total;
} row;

typedef struct window {
    row *rows;
    size_t count;
    int terms;
    bool binomial;
} window;

typedef struct sums {
    real likelihood, score[TERMS], information[TERMS][TERMS];
} sums;

static real kernel_weight(int kernel, real u) {
    static const int INNER[] = {2, 2, 2, 1, 3}, OUTER[] = {1, 2, 3, 1, 3};
    u = fabsl(u);
    if (kernel == NF_GAUSSIAN)
        return u < 9 ? expl(-u * u / 2) : 0;
    if (kernel == NF_UNIFORM)
        return u <= 1 + 1e-11L;
    return u < 1 ? __builtin_powil(1 - __builtin_powil(u, INNER[kernel]), OUTER[kernel]) : 0;
}

static sums sum_rows(const window *local, const real *beta) {
    sums all = {0};
    for (const row *own = local->rows; own < local->rows + local->count; own++) {
        real power[TERMS], link = 0;
        for (int j = 0; j < local->terms; j++) {
            power[j] = j ? power[j - 1] * own->u : 1;
            link += beta[j] * power[j];
        }
        real odds = expl(local->binomial ? -fabsl(link) : link);
        real mean = local->binomial ? (link > 0 ? 1 : odds) / (1 + odds) : odds;
        real variance = local->binomial ? odds / (1 + odds) / (1 + odds) : odds;
        real cumulant = local->binomial ? fmaxl(link, 0) + log1pl(odds) : odds;
        all.likelihood += own->weight * (own->count * link - own->total * cumulant);
        for (int j = 0; j < local->terms; j++) {
            all.score[j] += own->weight * (own->count - own->total * mean) * power[j];
            for (int k = 0; k < local->terms; k++)
                all.information[j][k] += own->weight * own->total * variance * power[j] * power[k];
        }
    }
    return all;
}

/* Gauss-Jordan elimination, which leaves the step in place of the score. */
static sums solve(sums all, int terms) {
    for (int j = 0; j < terms; j++) {
        for (int i = 0; i < terms; i++) {
            real factor = i == j ? 0 : all.information[i][j] / all.information[j][j];
            all.score[i] -= factor * all.score[j];
            for (int k = 0; k < terms; k++)
                all.information[i][k] -= factor * all.information[j][k];
        }
    }
    for (int j = 0; j < terms; j++)
        all.score[j] /= all.information[j][j];
    return all;
}

static bool maximise(const window *local, real *beta, sums *now) {
    *now = sum_rows(local, beta);
    for (int iteration = 0; iteration < 200; iteration++) {
        sums step = solve(*now, local->terms), next;
        real size = 0, tried[TERMS] = {0};
        for (int j = 0; j < local->terms; j++)
            size += fabsl(step.score[j]) / (1 + fabsl(beta[j]));
        for (int halvings = 0; halvings < 60; halvings++) {
            for (int j = 0; j < local->terms; j++)
                tried[j] = beta[j] + ldexpl(step.score[j], -halvings);
            next = sum_rows(local, tried);
            if (next.likelihood >= now->likelihood - 1e-16L * fabsl(now->likelihood))
                break;
        }
        *now = next;
        for (int j = 0; j < local->terms; j++)
            beta[j] = tried[j];
        if (size < 1e-10L)
            return true;
    }
    return false;
}

glm_fit fit_glm(const nf_data *data, const nf_options *options, double at, double bandwidth) {
    window local = {malloc(data->rows * sizeof(row)), 0, options->degree + 1,
                    options->family == NF_BINOMIAL};
    const double *total = local.binomial ? data->trials : data->exposure;
    real counted = 0, possible = 0;
    for (size_t i = 0; i < data->rows; i++) {
        real u = ((real)data->x[i] - at) / bandwidth;
        row own = {u, kernel_weight(options->kernel, u) * (data->weights ? data->weights[i] : 1),
                   data->y[i], total ? total[i] : 1};
        if (own.weight > 0)
            local.rows[local.count++] = own;
        counted += own.weight * own.count;
        possible += own.weight * own.total;
    }
    real beta[TERMS] = {logl(counted / (local.binomial ? possible - counted : possible))};
    sums last;
    bool found = maximise(&local, beta, &last);
    free(local.rows);

    for (int j = 0; j < local.terms; j++)
        last.score[j] = j == 0;
    real odds = expl(beta[0]), variance = local.binomial ? odds / (1 + odds) / (1 + odds) : odds;
    int deriv = options->deriv;
    real link = beta[deriv] * tgammal(deriv + 1) / powl(bandwidth, deriv);
    return (glm_fit){found ? (double)link : NAN,
                     (double)(variance * solve(last, local.terms).score[0])};
}
