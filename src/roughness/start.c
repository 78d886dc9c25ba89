#include "roughness/start.h"

#include <math.h>

#include "base/parallel.h"
#include "base/sort.h"
#include "likelihood/counts.h"

enum { NEIGHBORS = 4 };

/* A longer gap, in ranges of evenly spaced nodes, parts the data just as well. */
static const double LONGEST_GAP = 1e5;
/* A node this much noisier than those around it holds a gross error, and keeps its noise to itself.
 */
static const double GROSS = 1e6;
/* The noise may fall this far below its first estimate. */
static const double DEEPEST_FALL = 1e-12;
/* Stands for the noise of a y that is 0 throughout. */
static const double NO_NOISE = 1e-280;

static void place_nodes(nf_roughness *model, double *gaps) {
    const nf_node *nodes = model->mesh.nodes;
    size_t count = model->mesh.count, middle = count / 2;
    for (size_t i = 0; i + 1 < count; i++)
        gaps[i] = nodes[i + 1].offset - nodes[i].offset;
    model->x_unit = count > 1 ? nf_median(gaps, count - 1) * (double)count : 1;
    double *x = model->x, shortest = DBL_EPSILON * LONGEST_GAP / (double)count;
    x[middle] = 0;
    for (size_t i = middle; i + 1 < count; i++) {
        double gap = (nodes[i + 1].offset - nodes[i].offset) / model->x_unit;
        x[i + 1] = x[i] + fmax(shortest * fmax(1, x[i]), fmin(gap, LONGEST_GAP));
    }
    for (size_t i = middle; i > 0; i--) {
        double gap = (nodes[i].offset - nodes[i - 1].offset) / model->x_unit;
        x[i - 1] = x[i] - fmax(shortest * fmax(1, -x[i]), fmin(gap, LONGEST_GAP));
    }
}

/* Each node's own link, with one event added at the rate of all the rows. */
static void start_links(nf_roughness *model, nf_family family) {
    const nf_mesh *mesh = &model->mesh;
    double events = 0.5, total = family == NF_BINOMIAL;
    for (size_t i = 0; i < mesh->count; i++)
        events += mesh->nodes[i].y / mesh->nodes[i].variance, total += 1 / mesh->nodes[i].variance;
    double rate = events / total, added = 1 / nf_link_variance(family, nf_link(family, rate));
    for (size_t i = 0; i < mesh->count; i++) {
        double share = 1 / (1 + added * mesh->nodes[i].variance);
        model->state[i * (size_t)model->order] =
            nf_link(family, share * mesh->nodes[i].y + (1 - share) * rate);
    }
}

static double raw_noise(const nf_mesh *mesh, size_t node, bool by_ties) {
    return by_ties && mesh->nodes[node].tied.df > 0 ? nf_tied_scatter(&mesh->nodes[node]).square
                                                    : mesh->nodes[node].contrast;
}

static double median_noise(const nf_mesh *mesh, nf_range range, bool by_ties, double *scratch) {
    for (size_t i = range.begin; i < range.end; i++)
        scratch[i - range.begin] = raw_noise(mesh, i, by_ties);
    return nf_median(scratch, range.end - range.begin);
}

nf_code nf_start_noise(nf_run *run, nf_fitting *fit) {
    nf_roughness *model = fit->model;
    const nf_mesh *mesh = &model->mesh;
    size_t count = mesh->count;
    for (size_t i = 0; i < count; i++)
        model->noise[i] = 1, model->log_noise_variance[i] = 0;
    fit->least_noise = 1;
    if (fit->observed->dispersion != NF_ESTIMATED)
        return NF_OK;
    nf_block *mark = nf_mark(run);
    double *scratch, sum = 0, distinct = 0;
    NF_NEW(run, scratch, count);
    bool by_ties = mesh->rows >= 2 * mesh->distinct && fit->process.ratio == 0;
    double usual = median_noise(mesh, (nf_range){0, count}, by_ties, scratch);
    for (size_t i = 0; i < count; i++) {
        double own = raw_noise(mesh, i, by_ties), level = fmax(usual, mesh->least_noise);
        nf_range around = {i - NF_MIN(i, NEIGHBORS), NF_MIN(count, i + NEIGHBORS + 1)};
        bool gross = usual > 0 && own > GROSS * level && around.end - around.begin > NEIGHBORS &&
                     own > GROSS * median_noise(mesh, around, by_ties, scratch);
        model->noise[i] = gross ? own : 0;
        sum += gross ? 0 : mesh->nodes[i].distinct * own;
        distinct += gross ? 0 : mesh->nodes[i].distinct;
    }
    nf_release(run, mark);
    double first = fmax(sum / distinct, mesh->least_noise);
    if (model->y_unit == 0) {
        double spread = mesh->nodes[count - 1].y - mesh->nodes[0].y;
        model->y_unit = sqrt(fmax(count > 2 ? 0 : spread * spread, fmax(first, NO_NOISE)));
    }
    double unit = model->y_unit * model->y_unit;
    fit->least_noise = fmax(DEEPEST_FALL, mesh->least_noise / unit);
    for (size_t i = 0; i < count; i++)
        model->noise[i] = fmax(fmax(model->noise[i], first) / unit, fit->least_noise);
    return NF_OK;
}

nf_code nf_start_fitting(nf_run *run, const nf_roughness_request *request, nf_fitting *fit) {
    nf_roughness *model = fit->model;
    size_t count = model->mesh.count;
    model->order = (int)NF_MIN((size_t)request->order, count);
    double **arrays[] = {
        &model->x,      &model->roughness, &model->noise, &model->log_noise_variance,
        &model->weight, &model->variance,  &fit->y,       &fit->even,
        &fit->shared,   &fit->least};
    NF_NEW(run, model->state, count * (NF_COUNT(arrays) + (size_t)model->order));
    for (size_t k = 0; k < NF_COUNT(arrays); k++)
        *arrays[k] = model->state + count * (k + (size_t)model->order);
    NF_NEW(run, model->smoothed, count);
    NF_NEW(run, fit->serial, count);
    NF_NEW(run, fit->inner, count);
    place_nodes(model, fit->y);
    for (size_t i = 0; i < count * (size_t)model->order; i++)
        model->state[i] = 0;
    for (size_t i = 0; i < count; i++) {
        model->smoothed[i] = (nf_smoothed){0};
        model->roughness[i] = fit->even[i] = 0;
        fit->y[i] = model->mesh.nodes[i].y;
    }
    nf_family family = fit->observed->family;
    model->y_origin = family == NF_NORMAL ? nf_median(fit->y, count) : 0;
    model->y_unit = fit->observed->dispersion != NF_ESTIMATED;
    for (size_t i = 0; fit->observed->start && i < count; i++)
        model->state[i * (size_t)model->order] = fit->observed->start[i];
    if (family != NF_NORMAL && !fit->observed->start)
        start_links(model, family);
    fit->space = (nf_state_space){.count = count,
                                  .order = model->order,
                                  .x = model->x,
                                  .y = fit->y,
                                  .roughness = model->roughness,
                                  .least_roughness = fit->least,
                                  .white = model->variance,
                                  .shared = fit->shared};
    return nf_start_noise(run, fit);
}
