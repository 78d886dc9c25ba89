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

static void copy_bandwidths(const nf_window_rule *rule, nf_batch *batch, size_t padded) {
    const double *given = rule->bandwidths ? rule->bandwidths + batch->first : NULL;
    for (size_t i = 0; i < padded; i += NF_LANES)
        vec_store(batch->bandwidth + i,
                  given ? vec_load_some(given + i, batch->count - i, given[batch->count - 1])
                        : vec_all(rule->bandwidth));
}

/* From each target of a vector back to the j-th of its nearest rows, which ascend with the targets.
 */
NF_INLINE vec distance_back(const nf_window_rule *rule, const nf_batch *batch, size_t group,
                            ptrdiff_t j) {
    const int32_t *rows = batch->nearest + group;
    const double *x = rule->ruler + (rows[0] + j);
    vec at = vec_load(batch->at + group), loaded = {0};
#if NF_LANES == 8
    if (rows[7] - rows[0] < 16 && rule->ruler + rule->ruler_count - x >= 16) {
        __m256i offsets =
            _mm256_sub_epi32(_mm256_loadu_si256((const __m256i *)rows), _mm256_set1_epi32(rows[0]));
        return at -
               _mm512_permutex2var_pd(vec_load(x), _mm512_cvtepi32_epi64(offsets), vec_load(x + 8));
    }
#endif
    NF_UNROLL
    for (size_t lane = 0; lane < NF_LANES; lane++)
        loaded[lane] = x[rows[lane] - rows[0]];
    return at - loaded;
}

/* Without ties at the edge, a window is the k nearest rows, less the farthest unless the kernel is
 * uniform. The window is left in rows of the ruler. */
NF_INLINE bool trim_nearest(const nf_window_rule *rule, nf_batch *batch, size_t group, vec before,
                            vec after, vec radius) {
    ptrdiff_t k = (ptrdiff_t)rule->neighbors;
    ivec first = __builtin_convertvector(load_integers(batch->nearest + group), ivec);
    store_integers(batch->begin + group, first - (before > radius));
    store_integers(batch->end + group, first + k + (after > radius));
    if (rule->kernel != NF_UNIFORM)
        return !vec_bits((vec_max(distance_back(rule, batch, group, 1),
                                  -distance_back(rule, batch, group, k - 2)) > radius) |
                         (radius == 0));
    if (batch->nearest[group] == 0 ||
        (size_t)(batch->nearest[group + NF_LANES - 1] + k) >= rule->ruler_count)
        return false;
    return !vec_bits(vec_min(distance_back(rule, batch, group, -1),
                             -distance_back(rule, batch, group, k)) <= radius);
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
        vec last = vec_all((double)(batch->first + batch->count - 1));
        for (size_t i = 0; i < padded; i += NF_LANES)
            store_integers(batch->middle + i,
                           __builtin_convertvector(
                               vec_min(vec_lanes() + (double)(batch->first + i), last), ivec));
        return;
    }
    if (plan->job.rows.rank && plan->job.at == plan->job.window.ruler) {
        memcpy(batch->middle, plan->job.rows.rank + batch->first,
               batch->count * sizeof *batch->middle);
        for (size_t i = batch->count; i < padded; i++)
            batch->middle[i] = batch->middle[i - 1];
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
    const nf_window_rule rule = job->window;
    const size_t k = rule.neighbors;
    edge_search nearest = {rule.ruler, rule.ruler_count - k, k, 0, 0};
    if (!k)
        copy_bandwidths(&rule, batch, padded);
    for (size_t i = 0; k && i < padded; i += NF_LANES)
        find_edges(NEAREST, &nearest, vec_load(batch->at + i), vec_all(0), batch->nearest + i);

    const int32_t *rank = job->rows.rank;
    bool may_be_flat = k && rule.kernel != NF_UNIFORM;
    bool may_trim = k > 2 && rule.kernel != NF_GAUSSIAN && (rule.ruler == job->rows.x || rank);
    edge_search begins = {job->rows.x, job->rows.n, 0, 0, 0}, ends = begins;
    for (size_t i = 0; i < padded; i += NF_LANES) {
        vec targets = vec_load(batch->at + i), before = {0}, after = {0};
        if (k) {
            before = distance_back(&rule, batch, i, 0),
            after = -distance_back(&rule, batch, i, (ptrdiff_t)k - 1);
            vec_store(batch->bandwidth + i, vec_abs(vec_max(before, after)));
        }
        vec radius = radius_of(rule.kernel, targets, vec_load(batch->bandwidth + i));
        vec_store(batch->radius + i, radius);
        if (may_trim && trim_nearest(&rule, batch, i, before, after, radius)) {
            for (size_t lane = i; rank && lane < i + NF_LANES; lane++)
                batch->begin[lane] = rank[batch->begin[lane]],
                batch->end[lane] = rank[batch->end[lane]];
            begins.hint = (size_t)batch->begin[i + NF_LANES - 1];
            ends.hint = (size_t)batch->end[i + NF_LANES - 1];
            continue;
        }
        if (may_be_flat)
            mark_flat(plan, batch, i);
        find_edges(BEGIN, &begins, targets, vec_load(batch->radius + i), batch->begin + i);
        find_edges(END, &ends, targets, vec_load(batch->radius + i), batch->end + i);
    }
    vec greatest = {0};
    for (size_t i = 0; i < padded; i += NF_LANES)
        greatest =
            vec_max(greatest, load_integers(batch->end + i) - load_integers(batch->begin + i));
    batch->greatest_window = (int32_t)vec_greatest(greatest);
    if (plan->kinked)
        find_middles(plan, batch, padded);
}
