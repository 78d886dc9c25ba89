#include "variance/design.h"

#include "base/parallel.h"
#include "base/sort.h"

#include <math.h>

enum { ANCHORS_PER_BANDWIDTH = 6, ANCHORS_PER_CHUNK = 8 };

/* Every target is an anchor while their windows hold no more rows than this in all. */
static const double AFFORDABLE_ROWS = 2e7;

typedef struct group_sums {
    double score; /* Σ ℓ e */
    double plain; /* Σ ℓ */
    double size;  /* Σ |ℓ|; 0 until the group is met */
} group_sums;

/* What an anchor's variances are multiplied by, and their degrees of freedom. */
typedef struct effects {
    double on_variance[NF_MOST_VARIANCES], df;
} effects;

typedef struct anchors {
    const nf_local_job *job;
    const nf_errors *errors;
    size_t count;
    uint32_t *target;
    effects *found;
} anchors;

/* Sums each group of the window, and lists the groups that were met. */
static size_t sum_groups(const nf_local_weights *weights, const nf_errors *errors, group_sums *sums,
                         double *met, double *independent, double *norm) {
    size_t count = 0;
    for (size_t row = weights->begin; row < weights->end; row++) {
        double weight = weights->values[row - weights->begin];
        if (weight == 0)
            continue;
        group_sums *group = &sums[errors->groups.of[row]];
        if (group->size == 0)
            met[count++] = errors->groups.of[row];
        double score = weight * errors->error[row];
        group->score += score;
        group->plain += weight;
        group->size += fabs(weight);
        *independent += score * score;
        *norm += weight * weight;
    }
    return count;
}

/* Σ a a' φ^|lag| / Σ a² over the periods, a being their Σ ℓ, for the AR(1) series that has the
 * measured long-run variance. */
static nf_code serial_effect(nf_run *run, const nf_serial *serial, const group_sums *sums,
                             const double *met, size_t count, double *effect) {
    double *period;
    uint32_t *order;
    NF_NEW(run, period, count);
    NF_NEW(run, order, count);
    NF_TRY(nf_sort(run, met, count, period, order));
    double phi = (serial->inflation - 1) / (serial->inflation + 1);
    double carried = 0, cross = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double gap = i ? period[i] - period[i - 1] : 1, plain = sums[(size_t)period[i]].plain;
        carried *= __builtin_powi(phi, (int)gap);
        cross += plain * carried;
        squares += plain * plain;
        carried += plain;
    }
    *effect = squares > 0 ? 1 + 2 * cross / squares : 1;
    return NF_OK;
}

static nf_code measure_anchor(nf_run *run, const anchors *all, size_t anchor, group_sums *sums) {
    nf_local_weights weights;
    NF_TRY(nf_local_weigh(run, all->job, all->target[anchor], &weights));
    double *met, independent = 0, norm = 0, serial = 1;
    NF_NEW(run, met, weights.end - weights.begin);
    size_t count = sum_groups(&weights, all->errors, sums, met, &independent, &norm);
    if (all->errors->dependence.time && count > 1)
        NF_TRY(serial_effect(run, &all->errors->serial, sums, met, count, &serial));

    double grouped = 0, shared = 0, squares = 0, fourths = 0,
           unit = count ? sums[(size_t)met[0]].size : 1;
    for (size_t i = 0; i < count; i++) {
        group_sums *group = &sums[(size_t)met[i]];
        double square = group->size / unit * (group->size / unit);
        grouped += group->score * group->score;
        shared += group->plain * group->plain;
        squares += square;
        fourths += square * square;
        *group = (group_sums){0};
    }
    /* A window within one group cannot show how groups vary, so the whole sample speaks for it. */
    double typical = 1 + all->errors->within * (shared / norm - 1);
    double own = count > 1 && independent > 0 ? grouped / independent : typical;
    all->found[anchor] = (effects){{serial * own, serial * typical}, squares * squares / fourths};
    return NF_OK;
}

static nf_code measure_chunk(nf_run *worker, void *job, size_t chunk) {
    const anchors *all = job;
    group_sums *sums = worker->scratch;
    if (!sums) {
        NF_NEW(worker, sums, all->errors->groups.count);
        for (size_t group = 0; group < all->errors->groups.count; group++)
            sums[group] = (group_sums){0};
        worker->scratch = sums;
    }
    nf_range range = nf_chunk(all->count, ANCHORS_PER_CHUNK, chunk);
    for (size_t anchor = range.begin; anchor < range.end; anchor++) {
        nf_block *mark = nf_mark(worker);
        NF_TRY(measure_anchor(worker, all, anchor, sums));
        nf_release(worker, mark);
    }
    return NF_OK;
}

/* Gives the rows in the anchors' windows. */
static double place_anchors(const nf_local_job *job, const nf_local_fits *fits, anchors *all) {
    double every_window = 0, work = 0;
    for (size_t i = 0; i < job->targets; i++)
        every_window += fits->count[i];
    size_t last = job->targets;
    while (last > 0 && isnan(fits->variance[0][last - 1]))
        last--;
    for (size_t i = 0; i < last; i++) {
        if (isnan(fits->variance[0][i]))
            continue;
        if (every_window > AFFORDABLE_ROWS && all->count > 0 && i + 1 < last) {
            double moved = job->at[i] - job->at[all->target[all->count - 1]];
            if (moved * ANCHORS_PER_BANDWIDTH <= fits->bandwidth[i])
                continue;
        }
        all->target[all->count++] = (uint32_t)i;
        work += fits->count[i];
    }
    return work;
}

nf_code nf_apply_design_effects(nf_run *run, const nf_local_job *job, const nf_errors *errors,
                                const nf_local_fits *fits, double *df) {
    static const double NANOSECONDS_PER_ROW = 15;
    nf_block *mark = nf_mark(run);
    anchors all = {.job = job, .errors = errors};
    NF_NEW(run, all.target, job->targets);
    double work = place_anchors(job, fits, &all);
    NF_NEW(run, all.found, all.count);
    NF_TRY(nf_parallel(run, nf_chunk_count(all.count, ANCHORS_PER_CHUNK),
                       work * NANOSECONDS_PER_ROW, measure_chunk, &all));

    for (size_t i = 0, before = 0; i < job->targets; i++) {
        df[i] = NAN;
        if (isnan(fits->variance[0][i]))
            continue;
        if (before + 1 < all.count && all.target[before + 1] == i)
            before++;
        double moved = job->at[i] - job->at[all.target[before]];
        size_t after = before + (moved > 0);
        double share =
            moved > 0 ? moved / (job->at[all.target[after]] - job->at[all.target[before]]) : 0;
        const effects *a = &all.found[before], *b = &all.found[after];
        for (size_t v = 0; v < NF_MOST_VARIANCES && fits->variance[v]; v++)
            fits->variance[v][i] *=
                a->on_variance[v] + share * (b->on_variance[v] - a->on_variance[v]);
        df[i] = a->df + share * (b->df - a->df);
    }
    nf_release(run, mark);
    return NF_OK;
}
