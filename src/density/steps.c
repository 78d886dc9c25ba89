#include "density/steps.h"

#include <math.h>

#include "base/parallel.h"
#include "base/sort.h"
#include "kernel/kernel.h"
#include "smooth/targets.h"

/* The rows may take up so many bandwidths. */
static const double MOST_BANDWIDTHS = 50000;

/* The bandwidth, or less where the density is both high and steep within it. */
static double scale_at(const nf_density_study *study, double x, double bandwidth) {
    static const double MOST_MASS = 0.2, MOST_LOG_CHANGE = 1.6, LEAST_SHARE = 1.0 / 32;
    double length = study->ends[1].modelled - study->ends[0].modelled;
    double height = exp(nf_density_profile_at(study, &study->log_density[0], x)) / length;
    double slope = fabs(nf_density_profile_at(study, &study->log_density[1], x));
    return fmin(bandwidth,
                fmax(fmax(MOST_MASS / height, MOST_LOG_CHANGE / slope), LEAST_SHARE * bandwidth));
}

/* Crosses in one step what no window with a row covers. */
static double longest_step(const nf_density_study *study, const nf_step_rule *rule, double x) {
    x = rule->circle ? nf_phase_of(rule->circle, x) : x;
    const nf_rows *points = &study->points;
    double within = fmax(study->window.lower, fmin(x, study->window.upper));
    double bandwidth = nf_density_window_at(study, within).bandwidth + fabs(x - within);
    bool modelled = x >= study->ends[0].modelled && x <= study->ends[1].modelled;
    double step = (modelled ? scale_at(study, x, bandwidth) : bandwidth) / rule->per_bandwidth;
    double reach = NF_KERNEL_SHAPES[study->window.kernel].reach * bandwidth;
    size_t next = nf_count_below(points->x, points->n, x - reach);
    if (!study->given)
        return step;
    return next < points->n ? fmax(step, points->x[next] - reach - x) : INFINITY;
}

/* Gives their number, and only that if `places` is NULL. Stops past `most`. */
static size_t march(const nf_density_study *study, nf_step_rule rule, const double *even,
                    size_t most, double *places) {
    size_t count = 0;
    for (size_t i = 0; i < rule.even; i++) {
        double x = even[i], end = even[NF_MIN(i + 1, rule.even - 1)];
        while (count <= most && (x < end || (i + 1 == rule.even && x == end))) {
            if (places)
                places[count] = x;
            count++;
            double steps = ceil((end - x) / longest_step(study, &rule, x));
            x = fmax(nextafter(x, INFINITY), steps > 1 ? x + (end - x) / steps : end);
        }
    }
    return count;
}

nf_code nf_density_steps(nf_run *run, const nf_density_study *study, nf_step_rule rule,
                         double **places, size_t *count) {
    double *even;
    NF_NEW(run, even, rule.even);
    nf_fill_grid(rule.from, rule.to, rule.even, even);
    size_t most = (size_t)(MOST_BANDWIDTHS * rule.per_bandwidth);
    *count = march(study, rule, even, most, NULL);
    if (*count > most)
        return nf_fail(run, NF_BAD_OPTION,
                       "the bandwidth is too narrow: the rows take up more than 50,000 of it");
    NF_NEW(run, *places, *count + 1);
    march(study, rule, even, most, *places);
    return NF_OK;
}

enum { STEPS_PER_CHUNK = 16 };

typedef struct integral {
    const nf_density_study *study;
    size_t steps;
    double *places, *mass;
} integral;

/* By Gauss's rule of three points. */
static nf_code integrate_chunk(nf_run *worker, void *context, size_t chunk) {
    static const double ROOT = 0.77459666924148338; /* √(3/5) */
    const integral *job = context;
    nf_range range = nf_chunk(job->steps, STEPS_PER_CHUNK, chunk);
    for (size_t i = range.begin; i < range.end; i++) {
        double half = (job->places[i + 1] - job->places[i]) / 2, sum = 0;
        for (int k = -1; k <= 1; k++) {
            nf_density_window window =
                nf_density_window_at(job->study, job->places[i] + (1 + k * ROOT) * half);
            sum += (k ? 5 : 8) *
                   nf_local_density_of_points(worker, &window, &job->study->points).level;
        }
        job->mass[i] = sum * half / 9;
    }
    return NF_OK;
}

nf_code nf_integrate_density(nf_run *run, const nf_density_study *study, nf_density_mass *mass) {
    static const double TAIL = 5e-4;
    nf_step_rule rule = {study->period ? 0 : study->window.lower,
                         study->period ? study->period : study->window.upper, .even = 25,
                         .per_bandwidth = 2};
    nf_block *mark = nf_mark(run);
    integral job = {.study = study};
    NF_TRY(nf_density_steps(run, study, rule, &job.places, &job.steps));
    NF_NEW(run, job.mass, --job.steps);
    NF_TRY(nf_parallel(run, nf_chunk_count(job.steps, STEPS_PER_CHUNK),
                       3 * nf_density_cost(study) * (double)job.steps, integrate_chunk, &job));
    *mass = (nf_density_mass){0, study->ends[0].outermost, study->ends[1].outermost};
    for (size_t i = 0; i < job.steps; i++)
        mass->total += job.mass[i];
    double before = 0;
    for (size_t i = 0; i < job.steps; before += job.mass[i++]) {
        if (before + job.mass[i] > TAIL * mass->total)
            mass->from = fmin(mass->from, job.places[i]);
        if (before < (1 - TAIL) * mass->total)
            mass->to = fmax(mass->to, job.places[i + 1]);
    }
    nf_release(run, mark);
    return NF_OK;
}
