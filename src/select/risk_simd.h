/* A vector of windows at once. With the prediction weights ℓ, a disturbance of the curve beyond a
 * node moves the estimate by the moments of the ℓ beyond that node, and the truth not at all. */
#include "base/parallel.h"
#include "base/sort.h"
#include "kernel/kernel.h"
#include "roughness/taylor.h"
#include "select/risk.h"

enum { MOST_TERMS = NF_MAX_DEGREE + 1 };

/* A term whose pivot falls below this share of its square is not supported. */
static const double LEAST_PIVOT = 1e-11;
/* In bandwidths: the Gaussian's weight is negligible beyond. */
static const double GAUSSIAN_REACH = 5;

typedef struct windows {
    nf_kernel_shape shape;
    vec target, per_bandwidth;
    vec centre, per_half; /* of the stretch that has nodes, which is the polynomial's -1 to 1 */
    nf_range nodes;
    size_t first_target, last_target;
    vec dual[MOST_TERMS]; /* ℓ is the weight times this polynomial */
} windows;

typedef struct sums {
    vec own, shared; /* Σ ℓ² variance, for independent rows and for those of an x value as one */
    vec squares, size; /* Σ ℓ² / distinct, Σ |ℓ| */
    vec fitted, squared_bias;
    vec moment[NF_MOST_ORDER]; /* about the target */
} sums;

NF_INLINE vec weight_at(const nf_roughness *model, const windows *in, size_t node) {
    vec u = vec_abs((model->x[node] - in->target) * in->per_bandwidth);
    if (in->shape.inner == 0)
        return vec_keep(u < GAUSSIAN_REACH, model->weight[node] * vec_exp(-0.5 * u * u));
    vec base = 1 - vec_small_power(u, in->shape.inner);
    return vec_keep(u < 1, model->weight[node] * vec_small_power(base, in->shape.outer));
}

NF_INLINE void lay_windows(const nf_roughness *model, const nf_trial_windows *trial, size_t first,
                           windows *in) {
    size_t count = model->mesh.count;
    in->shape = NF_KERNEL_SHAPES[trial->kernel];
    double target[NF_LANES];
    for (size_t lane = 0; lane < NF_LANES; lane++)
        target[lane] = model->x[trial->node[first + lane]];
    in->target = vec_load(target);
    in->first_target = trial->node[first], in->last_target = trial->node[first + NF_LANES - 1];
    vec bandwidth = vec_load(trial->bandwidth + first);
    vec reach = bandwidth * (in->shape.inner ? 1 : GAUSSIAN_REACH);
    in->nodes = (nf_range){nf_count_below(model->x, count, vec_least(in->target - reach)),
                           nf_count_up_to(model->x, count, vec_greatest(in->target + reach))};
    vec low = vec_max(in->target - reach, vec_all(model->x[0]));
    vec high = vec_min(in->target + reach, vec_all(model->x[count - 1]));
    in->per_bandwidth = 1 / bandwidth;
    in->centre = (low + high) / 2;
    in->per_half = vec_select(high > low, 2 / (high - low), vec_all(1));
}

/* Solves the normal equations by LDLᵀ, and gives the level's leverage. */
NF_INLINE vec solve_dual(const nf_roughness *model, int terms, int deriv, windows *in) {
    vec moment[2 * MOST_TERMS], gram[MOST_TERMS][MOST_TERMS], level[MOST_TERMS], *dual = in->dual;
    NF_UNROLL
    for (int k = 0; k < 2 * terms - 1; k++)
        moment[k] = vec_all(0);
    for (size_t node = in->nodes.begin; node < in->nodes.end; node++) {
        vec term = weight_at(model, in, node), u = (model->x[node] - in->centre) * in->per_half;
        NF_UNROLL
        for (int k = 0; k < 2 * terms - 1; k++, term *= u)
            moment[k] += term;
    }
    vec at = (in->target - in->centre) * in->per_half, leverage = {0};
    NF_EACH(a, terms) {
        NF_EACH(b, a + 1) gram[a][b] = moment[a + b];
        level[a] = a ? level[a - 1] * at : vec_all(1);
        /* Each power's Taylor coefficient at the target. */
        dual[a] =
            a > deriv ? dual[a - 1] * at * (double)a / (double)(a - deriv) : vec_all(a == deriv);
    }
    NF_EACH(c, terms) {
        gram[c][c] =
            vec_select(gram[c][c] > LEAST_PIVOT * moment[c + c], 1 / gram[c][c], vec_all(NAN));
        leverage += level[c] * level[c] * gram[c][c];
        for (int a = terms - 1; a > c; a--) {
            vec factor = gram[a][c] * gram[c][c];
            for (int b = c + 1; b <= a; b++)
                gram[a][b] -= factor * gram[b][c];
            gram[a][c] = factor;
            dual[a] -= factor * dual[c];
            level[a] -= factor * level[c];
        }
    }
    for (int c = terms - 1; c >= 0; c--) {
        dual[c] *= gram[c][c];
        for (int a = c + 1; a < terms; a++)
            dual[c] -= gram[a][c] * dual[a];
    }
    for (int k = 0; k < deriv; k++)
        NF_EACH(c, terms) dual[c] *= in->per_half;
    return leverage;
}

NF_INLINE vec add_node(const nf_roughness *model, int order, int terms, const windows *in,
                       size_t index, ivec counts, sums *total) {
    const nf_node *node = &model->mesh.nodes[index];
    vec u = (model->x[index] - in->centre) * in->per_half, weight = in->dual[terms - 1];
    NF_EACH(k, terms - 1) weight = weight * u + in->dual[terms - 2 - k];
    weight = vec_keep(counts, weight * weight_at(model, in, index));
    vec square = weight * weight;
    total->own += square * model->variance[index];
    total->fitted += weight * model->state[index * (size_t)order];
    if (model->correlation.dependence != NF_INDEPENDENT) {
        total->shared += square * (model->variance[index] * node->tied_variance / node->variance);
        total->squares += square * (1 / node->distinct);
        total->size += vec_abs(weight);
    }
    return weight;
}

/* From one edge of the windows in to their targets. The right side takes the targets' own nodes. */
NF_INLINE void sweep_side(const nf_roughness *model, int order, int terms, const windows *in,
                          bool right, sums *total) {
    vec moment[NF_MOST_ORDER];
    NF_EACH(k, order) moment[k] = vec_all(0);
    size_t count = right ? in->nodes.end - in->first_target : in->last_target - in->nodes.begin;
    for (size_t i = 0; i < count; i++) {
        size_t node = right ? in->nodes.end - 1 - i : in->nodes.begin + i;
        double x = model->x[node];
        moment[0] += add_node(model, order, terms, in, node,
                              right ? x >= in->target : x < in->target, total);
        if (right && i + 1 == count)
            break;
        size_t interval = right ? node - 1 : node;
        double step = model->x[interval + 1] - model->x[interval];
        double added[NF_MOST_ORDER][NF_MOST_ORDER];
        nf_disturbance(order, step, added);
        vec square = {0};
        NF_EACH(a, order) {
            vec row = added[a][a] * moment[a];
            NF_EACH(b, a) row += 2 * added[a][b] * moment[b];
            square += row * moment[a];
        }
        ivec moves = right ? x > in->target : x < in->target;
        total->squared_bias += vec_keep(moves, square * model->roughness[interval]);
        vec stride = vec_keep(moves, vec_all(step));
#define MOMENT(k) moment[k]
        NF_MOMENTS_BEHIND(MOMENT, order, stride);
    }
    NF_EACH(k, order) total->moment[k] += right || k % 2 == 0 ? moment[k] : -moment[k];
}

static double variance_in(const nf_correlation *correlation, int deriv, const sums *total,
                          size_t lane) {
    if (correlation->dependence == NF_INDEPENDENT)
        return total->own[lane];
    double distinct = (deriv ? total->size[lane] * total->size[lane] : 1) / total->squares[lane];
    return correlation->own * total->own[lane] +
           nf_shared_inflation(correlation, distinct, deriv) * total->shared[lane];
}

NF_INLINE void find_risks(const nf_roughness *model, int order, int terms,
                          const nf_trial_windows *trial, nf_risks *risks) {
    for (size_t first = 0; first < NF_CANDIDATES; first += NF_LANES) {
        windows in;
        lay_windows(model, trial, first, &in);
        vec_store(risks->leverage + first, solve_dual(model, terms, trial->deriv, &in));
        sums total;
        total.own = total.shared = total.squares = total.size = total.fitted = total.squared_bias =
            vec_all(0);
        NF_EACH(k, order) total.moment[k] = vec_all(0);
        sweep_side(model, order, terms, &in, true, &total);
        sweep_side(model, order, terms, &in, false, &total);
        const sums found = total;
        for (size_t lane = 0; lane < NF_LANES; lane++) {
            const double *state = model->state + trial->node[first + lane] * (size_t)order;
            double squared_bias = found.squared_bias[lane];
            /* The terms of the curve at the target that a low degree does not reproduce. */
            for (int k = terms; k < order; k++)
                squared_bias += pow(found.moment[k][lane] * state[k], 2);
            risks->squared_bias[first + lane] = squared_bias;
            risks->shift[first + lane] =
                found.fitted[lane] - (trial->deriv < order ? state[trial->deriv] : 0);
            risks->variance[first + lane] =
                variance_in(trial->correlation, trial->deriv, &found, lane);
        }
    }
}

void NF_PER_SET(nf_find_risks)(const nf_roughness *model, const nf_trial_windows *trial,
                               nf_risks *risks) {
    int order = model->order, terms = trial->degree + 1;
    /* The usual sizes are constants, so that the loops unroll. */
    if (order == 2 && terms == 2)
        find_risks(model, 2, 2, trial, risks);
    else if (order == 2 && terms == 3)
        find_risks(model, 2, 3, trial, risks);
    else if (order == 3 && terms == 3)
        find_risks(model, 3, 3, trial, risks);
    else
        find_risks(model, order, terms, trial, risks);
}
