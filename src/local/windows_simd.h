/* Finds the windows of a batch, a vector of targets at a time. Neighbouring targets
 * have neighbouring edges, so each edge is found by counting on from the last. */
#include "base/sort.h"
#include "base/vector.h"
#include "local/plan.h"

enum { STEP = NF_LANES == 2 ? 4 : 8, LONGEST_WALK = 96 };

/* The uniform kernel counts a row within rounding of its edge as on it: rounding
 * at the size of x, or inherited from the far end of an even sequence. */
static const double EDGE_ROUNDING = 4 * DBL_EPSILON;
static const double EDGE_LEAST_SLACK = 1e-11, EDGE_MOST_SLACK = 1e-3;

/* Each test holds for the rows up to some edge and for none after it. */
typedef enum edge {
    NEAREST, /* row i is farther than row i + k */
    BEGIN,
    MIDDLE,
    END
} edge;

typedef struct edge_search {
    const double *x;
    size_t count, neighbors;
    size_t hint;
    size_t spread; /* from the first of the last edges to the last of them */
} edge_search;

NF_INLINE ivec is_before(edge kind, vec x, vec kth_next, vec at, vec radius) {
    if (kind == NEAREST)
        return at - x > kth_next - at;
    return kind == BEGIN ? at - x > radius : kind == MIDDLE ? x < at : x - at <= radius;
}

NF_INLINE ivec row_is_before(edge kind, const edge_search *search, size_t row, vec at, vec radius) {
    const double *x = search->x + row;
    return is_before(kind, vec_all(x[0]), vec_all(x[kind == NEAREST ? search->neighbors : 0]), at,
                     radius);
}

NF_INLINE ivec bisect_edges(edge kind, const edge_search *search, vec at, vec radius) {
    size_t from = search->hint, count = 2 * search->spread + STEP;
    /* The edges have usually moved on by about as much as the last ones were spread. */
    if (!from || from + count > search->count ||
        vec_bits(row_is_before(kind, search, from - 1, at, radius) &
                 ~row_is_before(kind, search, from + count - 1, at, radius)) != NF_ALL_LANES) {
        from = 0;
        count = search->count;
    }
    ivec begin = (ivec){0} + (int64_t)from;
    for (; count > 0; count -= count / 2 + (count == 1)) {
        int64_t half = (int64_t)NF_MAX(count / 2, 1);
        vec x, kth_next;
        NF_UNROLL
        for (int lane = 0; lane < NF_LANES; lane++) {
            const double *row = search->x + begin[lane] + half - 1;
            x[lane] = row[0];
            kth_next[lane] = row[kind == NEAREST ? search->neighbors : 0];
        }
        begin += is_before(kind, x, kth_next, at, radius) & half;
    }
    return begin;
}

NF_INLINE bool walk_to_edges(edge kind, const edge_search *search, vec at, vec radius,
                             ivec *edges) {
    size_t row = search->hint;
    while (row > 0 && vec_bits(row_is_before(kind, search, row - 1, at, radius)) != NF_ALL_LANES) {
        row -= NF_MIN(row, STEP);
        if (search->hint - row > LONGEST_WALK)
            return false;
    }
    *edges = (ivec){0} + (int64_t)row;
    /* Two steps nearly always do for every-row targets; one would be a toss-up to predict. */
    for (size_t first = row; row + STEP <= search->count;) {
        ivec before = {0};
        NF_UNROLL
        for (int i = 0; i < STEP; i++) {
            before = row_is_before(kind, search, row++, at, radius);
            *edges -= before;
        }
        if (row - first >= 2 * (size_t)NF_LANES && !vec_bits(before))
            return true;
        if (row - first > LONGEST_WALK)
            return false;
    }
    for (; row < search->count; row++)
        *edges -= row_is_before(kind, search, row, at, radius);
    return true;
}

/* On even rows, each edge is one row on from the last. */
NF_INLINE bool step_to_edges(edge kind, const edge_search *search, vec at, vec radius,
                             ivec *edges) {
    if (search->hint + NF_LANES >= search->count)
        return false;
    const double *x = search->x + search->hint,
                 *kth = x + (kind == NEAREST ? search->neighbors : 0);
    ivec found = is_before(kind, vec_load(x), vec_load(kth), at, radius) &
                 ~is_before(kind, vec_load(x + 1), vec_load(kth + 1), at, radius);
    *edges = __builtin_convertvector(vec_lanes(), ivec) + (int64_t)search->hint + 1;
    return vec_bits(found) == NF_ALL_LANES;
}

/* Wide windows reach an end of the rows from many targets in turn. */
NF_INLINE bool stays_at_an_end(edge kind, const edge_search *search, vec at, vec radius) {
    if (search->hint == 0)
        return !search->count || !vec_bits(row_is_before(kind, search, 0, at, radius));
    return search->hint == search->count &&
           vec_bits(row_is_before(kind, search, search->count - 1, at, radius)) == NF_ALL_LANES;
}

NF_INLINE void find_edges(edge kind, edge_search *search, vec at, vec radius, int32_t *to) {
    ivec edges = (ivec){0} + (int64_t)search->hint;
    if (stays_at_an_end(kind, search, at, radius)) {
        store_integers(to, edges);
        return;
    }
    if (step_to_edges(kind, search, at, radius, &edges)) {
        search->hint += NF_LANES;
        store_integers(to, edges);
        return;
    }
    if (search->spread > LONGEST_WALK / 2 || !walk_to_edges(kind, search, at, radius, &edges))
        edges = bisect_edges(kind, search, at, radius);
    search->spread = (size_t)NF_MAX(edges[NF_LANES - 1] - edges[0], 0);
    search->hint = (size_t)edges[NF_LANES - 1];
    store_integers(to, edges);
}

NF_INLINE vec radius_of(nf_kernel kernel, vec at, vec bandwidth) {
    if (kernel == NF_UNIFORM) {
        vec slack = EDGE_ROUNDING * (vec_abs(at) + bandwidth) + EDGE_LEAST_SLACK * bandwidth;
        return bandwidth + vec_min(slack, EDGE_MOST_SLACK * bandwidth);
    }
    /* The other kernels leave the edge out: the radius is the double below it. */
    vec reach = NF_KERNEL_SHAPES[kernel].reach * bandwidth;
    return (vec)((ivec)reach + (reach > 0));
}

static double one_radius(nf_kernel kernel, double at, double bandwidth) {
    return radius_of(kernel, vec_all(at), vec_all(bandwidth))[0];
}

static void find_bandwidths(const nf_plan *plan, nf_batch *batch, size_t padded) {
    const nf_window_rule *rule = &plan->job.window;
    size_t k = rule->neighbors, last = batch->count - 1;
    if (!k) {
        const double *given = rule->bandwidths ? rule->bandwidths + batch->first : NULL;
        for (size_t i = 0; i < padded; i += NF_LANES)
            vec_store(batch->bandwidth + i,
                      given ? vec_load_some(given + i, batch->count - i, given[last])
                            : vec_all(rule->bandwidth));
        return;
    }
    edge_search search = {rule->ruler, rule->ruler_count - k, k, 0, 0};
    for (size_t i = 0; i < padded; i += NF_LANES)
        find_edges(NEAREST, &search, vec_load(batch->at + i), vec_all(0), batch->nearest + i);
    for (size_t i = 0; i < padded; i++) {
        const double *nearest = rule->ruler + batch->nearest[i];
        batch->bandwidth[i] = NF_MAX(batch->at[i] - nearest[0], nearest[k - 1] - batch->at[i]);
    }
}

/* Without ties at the edge, a window is the k nearest rows less the farthest. */
NF_INLINE bool trim_nearest(const nf_plan *plan, nf_batch *batch, size_t group) {
    const double *x = plan->job.rows.x;
    int32_t k = (int32_t)plan->job.window.neighbors;
    bool untied = true;
    NF_UNROLL
    for (size_t lane = 0; lane < NF_LANES; lane++) {
        size_t i = group + lane;
        double at = batch->at[i], bandwidth = batch->bandwidth[i];
        int32_t begin = batch->nearest[i], end = begin + k;
        begin += at - x[begin] >= bandwidth;
        end -= x[end - 1] - at >= bandwidth;
        untied &= NF_MAX(at - x[begin], x[end - 1] - at) < bandwidth;
        batch->begin[i] = begin;
        batch->end[i] = end;
    }
    return untied;
}

static bool is_flat(const nf_window_rule *rule, size_t nearest, double at, double bandwidth) {
    const double *x = rule->ruler + nearest;
    size_t k = rule->neighbors;
    if (fabs(x[k / 2] - at) < bandwidth)
        return false;
    size_t above = bandwidth > 0 ? nf_count_below(x, k, at) : 0;
    return (above == 0 || at - x[above - 1] >= bandwidth) &&
           (above == k || x[above] - at >= bandwidth);
}

static void mark_flat(const nf_plan *plan, nf_batch *batch, size_t group) {
    for (size_t i = group; i < group + NF_LANES; i++) {
        batch->flat[i] = i > 0 && batch->at[i] == batch->at[i - 1]
                             ? batch->flat[i - 1]
                             : is_flat(&plan->job.window, (size_t)batch->nearest[i], batch->at[i],
                                       batch->bandwidth[i]);
        if (batch->flat[i])
            batch->radius[i] = batch->bandwidth[i];
    }
}

static void find_middles(const nf_plan *plan, nf_batch *batch, size_t padded) {
    edge_search search = {plan->job.rows.x, plan->job.rows.n, 0, 0, 0};
    /* A row at the target may count on either side, so a target that is a row is its own middle. */
    if (plan->job.at == plan->job.rows.x) {
        for (size_t i = 0; i < padded; i++)
            batch->middle[i] = (int32_t)(batch->first + NF_MIN(i, batch->count - 1));
        return;
    }
    for (size_t i = 0; i < padded; i += NF_LANES)
        find_edges(MIDDLE, &search, vec_load(batch->at + i), vec_all(0), batch->middle + i);
}

/* Fills every array up to a whole number of vectors, with copies of the last target. */
static void find_windows(const nf_plan *plan, nf_batch *batch) {
    const nf_local_job *job = &plan->job;
    size_t padded = (batch->count + NF_LANES - 1) / NF_LANES * NF_LANES;
    const double *at = job->at + batch->first;
    for (size_t i = 0; i < padded; i += NF_LANES)
        vec_store(batch->at + i, vec_load_some(at + i, batch->count - i, at[batch->count - 1]));
    memset(batch->flat, 0, padded * sizeof *batch->flat);
    find_bandwidths(plan, batch, padded);

    bool may_be_flat = job->window.neighbors && job->window.kernel != NF_UNIFORM;
    bool may_trim =
        plan->shape.outer > 0 && job->window.neighbors > 2 && job->window.ruler == job->rows.x;
    edge_search begins = {job->rows.x, job->rows.n, 0, 0, 0}, ends = begins;
    for (size_t i = 0; i < padded; i += NF_LANES) {
        vec targets = vec_load(batch->at + i);
        vec_store(batch->radius + i,
                  radius_of(job->window.kernel, targets, vec_load(batch->bandwidth + i)));
        if (may_trim && trim_nearest(plan, batch, i)) {
            begins.hint = (size_t)batch->begin[i + NF_LANES - 1];
            ends.hint = (size_t)batch->end[i + NF_LANES - 1];
            continue;
        }
        if (may_be_flat)
            mark_flat(plan, batch, i);
        find_edges(BEGIN, &begins, targets, vec_load(batch->radius + i), batch->begin + i);
        find_edges(END, &ends, targets, vec_load(batch->radius + i), batch->end + i);
    }
    if (plan->kinked)
        find_middles(plan, batch, padded);
}
