/* The backward pass: the disturbance smoother (de Jong 1989; Koopman 1993). It never subtracts one
 * covariance from another, so it holds however rough or smooth the curve is. */
#include "roughness/filter_simd.h"

/* The later points' score for the state, by column, and their information on it. Columns below
 * `order` are the start's regressors, made orthonormal; column `order` is y less the best start. */
typedef struct backward_pass {
    double score[MOST_STATES][MOST_STATES];
    double information[MOST_STATES][MOST_STATES];
} backward_pass;

/* The matrix that turns the filter's columns into those: the inverse of L, scaled. */
NF_INLINE void find_mixture(int order, const filter *end, double mixture[][MOST_STATES]) {
    NF_EACH(c, order + 1) {
        NF_EACH(d, c + 1) {
            mixture[c][d] = c == d;
            for (int k = d; k < c; k++)
                mixture[c][d] -= end->products[c][k][0] * mixture[k][d];
        }
    }
    NF_EACH(c, order) NF_EACH(d, c + 1) mixture[c][d] /= sqrt(end->products[c][c][0]);
}

NF_INLINE void cross_interval(int order, int states, double step, double roughness,
                              backward_pass *later, nf_smoothed *found) {
    double added[NF_MOST_ORDER][NF_MOST_ORDER], bending = 0, spent_df = 0;
    nf_disturbance(order, step, added);
    NF_EACH(a, order) {
        NF_EACH(b, order) {
            double information = later->information[a][b];
            NF_EACH(c, order) information -= later->score[c][a] * later->score[c][b];
            spent_df += added[a][b] * information;
            bending += added[a][b] * later->score[order][a] * later->score[order][b];
        }
    }
    found->bending = roughness * NF_MAX(bending, 0);
    found->spent_df = roughness * NF_MAX(spent_df, 0);
#define SCORE(k) later->score[c][k]
#define INFORMATION_DOWN(k) later->information[k][c]
#define INFORMATION_ALONG(k) later->information[c][k]
    NF_EACH(c, order + 1) NF_MOMENTS_BEHIND(SCORE, order, step);
    NF_EACH(c, states) NF_MOMENTS_BEHIND(INFORMATION_DOWN, order, step);
    NF_EACH(c, states) NF_MOMENTS_BEHIND(INFORMATION_ALONG, order, step);
}

NF_INLINE void cross_point(const nf_state_space *space, int order, int states, size_t point,
                           const double *record, double mixture[][MOST_STATES],
                           backward_pass *later, nf_smoothed *found) {
    const double *gain = record + 1, *innovation = gain + states;
    double(*n)[MOST_STATES] = later->information, pulled[MOST_STATES], precision = record[0];
    double loading = states > order ? loading_at(space, point) : 0;
    double decay = states > order ? space->serial[point].decay : 0;
    NF_EACH(a, states) {
        pulled[a] = 0;
        NF_EACH(b, states) pulled[a] += n[a][b] * gain[b];
        precision += gain[a] * pulled[a];
    }
    double unexplained = precision;
    NF_EACH(c, order + 1) {
        double residual = 0;
        NF_EACH(d, c + 1) residual += mixture[c][d] * innovation[d];
        residual *= record[0];
        NF_EACH(a, states) residual -= gain[a] * later->score[c][a];
        later->score[c][0] += residual;
        if (states > order)
            later->score[c][order] = decay * later->score[c][order] + loading * residual;
        if (c < order)
            unexplained -= residual * residual;
        else
            found->misfit = unexplained > 0 ? residual * residual / unexplained : 0;
    }
    found->precision = NF_MAX(unexplained, 0);
    if (states > order) {
        pulled[order] *= decay;
        NF_EACH(a, states) n[a][order] *= decay;
        NF_EACH(a, states) n[order][a] *= decay;
    }
    NF_EACH(a, states) {
        NF_EACH(b, states) {
            if (a == 0 || a == order)
                n[a][b] += (a ? loading : 1) * ((b == 0       ? precision
                                                 : b == order ? loading * precision
                                                              : 0) -
                                                pulled[b]);
            if (b == 0 || b == order)
                n[a][b] -= (b ? loading : 1) * pulled[a];
        }
    }
}

NF_INLINE void smooth_with(const nf_state_space *space, int order, int states, double *records,
                           double *state, nf_smoothed *smoothed) {
    filter end;
    run_filter(space, order, states, vec_all(1), &end, records);
    double mixture[MOST_STATES][MOST_STATES];
    find_mixture(order, &end, mixture);
    backward_pass later;
    NF_EACH(a, order + 1) NF_EACH(b, order + 1) later.score[a][b] = later.information[a][b] = 0;
    for (size_t point = space->count; point-- > 0;) {
        const double *record = records + point * record_length(order, states);
        smoothed[point].bending = smoothed[point].spent_df = 0;
        if (point + 1 < space->count)
            cross_interval(order, states, space->x[point + 1] - space->x[point],
                           NF_MAX(space->roughness[point], nf_least_roughness(space, point)),
                           &later, &smoothed[point]);
        cross_point(space, order, states, point, record, mixture, &later, &smoothed[point]);
        const double *mean = record + states + order + 2;
        const double *covariance = mean + (size_t)((order + 1) * order);
        NF_EACH(a, order) {
            double sum = 0;
            NF_EACH(c, order + 1) sum += mixture[order][c] * mean[c * order + a];
            NF_EACH(b, states) sum += covariance[a * states + b] * later.score[order][b];
            state[point * (size_t)order + (size_t)a] = sum;
        }
    }
}

nf_code NF_PER_SET(nf_smooth_states)(nf_run *run, const nf_state_space *space, double *state,
                                     nf_smoothed *smoothed) {
    nf_block *mark = nf_mark(run);
    double *records;
    NF_NEW(run, records, space->count * record_length(space->order, space->order + 1));
    WITH_SIZES(smooth_with, space, records, state, smoothed);
    nf_release(run, mark);
    return NF_OK;
}
