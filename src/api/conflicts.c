#include "api/conflicts.h"

#include <math.h>

#include "smooth/targets.h"

enum { MOST_SETTINGS = 6 };

/* Settings that are refused in one circumstance, for one reason. */
typedef struct rule {
    bool holds;
    const char *circumstance, *reason;
    struct {
        bool given;
        const char *name;
    } settings[MOST_SETTINGS];
} rule;

static bool has_bit(int bits, int bit) {
    return bits != NF_UNSET && (bits & bit);
}

/* Counts the conflicts, or only those that `apply` to this call, up to number `wanted`. */
static bool search(const rule *rules, size_t count, bool apply, size_t wanted, nf_conflict *found) {
    for (const rule *each = rules; each < rules + count; each++) {
        for (size_t i = 0; i < MOST_SETTINGS && (each->holds || !apply); i++) {
            const char *name = each->settings[i].name;
            if (name && (each->settings[i].given || !apply) && wanted-- == 0) {
                *found = (nf_conflict){name, each->circumstance, each->reason};
                return true;
            }
        }
    }
    return false;
}

static bool find_conflict(unsigned command, const nf_data *d, const nf_options *o, bool apply,
                          size_t wanted, nf_conflict *found) {
    bool rd = command & NF_FOR_RD, loess = command & NF_FOR_LOESS,
         in_pieces = command & NF_IN_PIECES;
    bool alone = command & NF_FOR_BANDWIDTH, weights = command & NF_FOR_WEIGHTS;
    bool exact = command & NF_FOR_DESIGN, fit = command & NF_FOR_FIT;
    bool surface = d->predictors > 1, responses = d->responses > 1;
    bool tests = command & (NF_FOR_CONTRAST | NF_FOR_SHAPE);
    bool density = command & NF_FOR_DENSITY;
    bool controls = d->covariates || d->absorb || d->cluster_count > 1;
    bool family = o->family > NF_NORMAL, quantile = o->quantile.count, robust = o->robust > 0;
    bool auto_degree = o->degree == NF_DEGREE_AUTO;
    bool bandwidth = !isnan(o->bandwidth) || o->bandwidths.count;
    bool span = !isnan(o->span) || o->span_selector != NF_UNSET;
    bool any_bandwidth = bandwidth || o->bandwidth_selector != NF_UNSET;
    int selector = NF_MAX(o->bandwidth_selector, o->span_selector);
    bool auto_window = !nf_window_is_given(o) && !span && selector <= NF_AUTO;
    bool variance = o->variance != NF_UNSET, hac = o->variance == NF_HAC;
    bool prediction = has_bit(o->intervals, NF_PREDICTION), band = has_bit(o->intervals, NF_BAND);
    bool residuals = has_bit(o->extras, NF_RESIDUALS), corrected = has_bit(o->extras, NF_CORRECTED);
    bool bounded = o->bias == NF_BIAS_BOUNDED;
    bool no_intervals = o->intervals == NF_NO_INTERVALS || weights;
    bool no_errors = no_intervals && !corrected && !d->covariates; /* coefficients have theirs */

    /* clang-format off */
    const rule rules[] = {
        {o->at.count || o->at_data > 0, "with at", "give only one of at and grid",
         {{o->grid > 0 || o->grids.count, "grid"}}},
        {any_bandwidth, "with bandwidth", "give only one of bandwidth, span and neighbors",
         {{span, "span"}, {o->neighbors > 0, "neighbors"}}},
        {span, "with span", "give only one of bandwidth, span and neighbors",
         {{o->neighbors > 0, "neighbors"}, {!isnan(o->wide_span), "wide_span"}}},
        {o->span_selector != NF_UNSET, "for a span", "its formula gives a bandwidth; use cv, gcv or aicc",
         {{o->span_selector == NF_ROT, "the selector rot"}, {o->span_selector == NF_PLUGIN, "the selector plugin"}}},

        {rd, "with rd", "it estimates one jump in a mean",
         {{d->trials, "trials"}, {d->exposure, "exposure"}, {surface, "several predictors"}, {responses, "several responses"}}},
        {rd, "with rd", "its bandwidths are selected for a given degree", {{auto_degree, "degree=auto"}}},
        {rd && d->cluster, "with cluster", "it takes each row by itself", {{o->variance == NF_NN, "variance=nn"}}},
        {rd && d->cluster, "in rd with cluster", "the clusters already say how the errors are related",
         {{d->time, "time"}, {hac, "variance=hac"}}},
        {rd && bandwidth, "with a given bandwidth", "it only steers the selection",
         {{o->mass_points != NF_UNSET, "mass_points"}}},
        {rd && !bandwidth, "unless bandwidth is a number too", "the two are selected together",
         {{o->bias_bandwidth.count, "bias_bandwidth"}}},
        {!rd, "outside rd", "only a discontinuity has one", {{d->treatment, "treatment"}, {d->balance, "balance"}}},
        {rd, "with rd", "its variances sum over one set of clusters",
         {{d->cluster_count > 1, "two-way clusters"}}},
        {in_pieces || !(rd || fit || tests), "outside rd, a fit in memory, a contrast and a test of shape", "only those adjust for controls",
         {{d->covariates, "covariates"}, {d->absorb, "absorb"}, {d->cluster_count > 1, "two-way clusters"}}},

        {fit && controls, "with covariates, absorb or two-way clusters", "they are estimated by least squares or likelihood along one x",
         {{robust, "robust"}, {quantile, "quantile"}, {surface, "several predictors"}}},
        {d->absorb, "with absorb", "the effect of a new row's level is not known", {{prediction, "prediction intervals"}}},
        {tests, "in a contrast or a test of shape", "they are about curves along one x", {{surface, "several predictors"}}},
        {command & NF_FOR_CONTRAST, "in a contrast", "each has its own table of targets", {{responses, "several responses"}}},
        {o->family != NF_BINOMIAL, "unless the family is binomial", "only a probability has odds",
         {{o->measure == NF_ODDS_RATIO, "measure=odds_ratio"}}},

        {loess, "in loess", "the classic method has no such setting",
         {{o->deriv != NF_UNSET, "deriv"}, {o->kernel != NF_UNSET, "kernel"}, {d->cluster, "cluster"},
          {d->time, "time"}, {auto_degree, "degree=auto"}, {o->degree > 2, "a degree above 2"}}},
        {loess, "in loess", "the classic method has no such result",
         {{prediction, "intervals=prediction"}, {band, "intervals=band"}, {corrected, "extras=corrected"},
          {responses, "several responses"}}},
        {command & NF_FOR_DECOMPOSE, "in decompose", "it splits one series along x, and gives its trend a confidence interval",
         {{surface, "several predictors"}, {responses, "several responses"}, {d->cluster, "cluster"}, {d->time, "time"},
          {prediction, "intervals=prediction"}, {band, "intervals=band"}}},
        {command & NF_FOR_STL, "in STL", "the classic method takes one series in even steps; decompose takes more",
         {{d->x, "x"}, {d->weights, "weights"}, {d->cluster, "cluster"}, {d->time, "time"}, {responses, "several responses"}}},
        {density, "in a density", "it is of independent rows along one x",
         {{d->y, "y"}, {surface, "several predictors"}, {d->cluster, "cluster"}, {d->time, "time"}, {prediction, "intervals=prediction"}}},
        {!isnan(o->period), "with period", "a circle has no ends", {{o->bounds.count, "bounds"}}},
        {alone, "to select a bandwidth alone", "it gives one value; a fit selects for these itself",
         {{surface, "several predictors"}, {responses, "several responses"}, {o->quantile.count > 1, "several quantiles"}}},
        {alone, "to select a bandwidth alone", "it only changes intervals", {{d->time, "time"}}},
        {alone && !auto_window, "unless the method is auto", "the others take the errors as independent",
         {{d->cluster, "cluster"}}},
        {weights, "for prediction weights", "a robust fit is not linear in y", {{robust, "robust"}}},
        {weights || exact, "for prediction weights or an exact error", "they describe one curve",
         {{surface, "several predictors"}, {responses, "several responses"}}},
        {weights && d->by, "for prediction weights with by", "each group would need other columns",
         {{o->at_data > 0, "at=data"}}},
        {exact, "for an exact error", "it takes the errors as independent", {{d->cluster, "cluster"}, {d->time, "time"}}},
        {exact && d->by, "for an exact error with by", "its values would belong to one group",
         {{o->truth.count, "truth"}, {o->sigma.count > 1, "a sigma for each row"}}},
        {command & (NF_FOR_KERNEL | NF_FOR_TARGET | NF_FOR_DESIGN | NF_FOR_SIMULATE), "in theory or a simulation",
         "they are about a fit whose degree is known", {{auto_degree, "degree=auto"}}},
        {command & NF_FOR_SIMULATE, "in a simulation", "it measures confidence intervals",
         {{prediction, "intervals=prediction"}, {band, "intervals=band"}}},
        {!isnan(o->boundary), "with boundary", "each says where the data end", {{o->support.count, "support"}}},

        {in_pieces, "when the rows come in pieces", "it needs the rows themselves, and only sums are kept",
         {{span, "span"}, {o->neighbors > 0, "neighbors"}, {o->at_data > 0, "at=data"},
          {prediction, "intervals=prediction"}, {residuals, "extras=residuals"}}},
        {in_pieces, "when the rows come in pieces", "it would take a pass for each step of its search",
         {{robust, "robust"}, {family, "family"}, {quantile, "quantile"}, {d->trials, "trials"}, {d->exposure, "exposure"}}},
        {in_pieces, "when the rows come in pieces", "the sums are of one response along one x",
         {{d->cluster, "cluster"}, {d->time, "time"}, {surface, "several predictors"}, {responses, "several responses"}}},
        {d->by && o->at_data > 0 && !surface, "with by and at=data", "the groups would not know which are theirs",
         {{o->bandwidths.count > 1, "a bandwidth for each target"}}},

        {no_intervals, "without intervals", "nothing else depends on it",
         {{!isnan(o->level), "level"}, {o->bias != NF_UNSET, "bias"}, {no_errors && d->time, "time"},
          {no_errors && variance && !hac, "a variance other than hac"}}},
        {no_errors && !auto_window, "without intervals, unless bandwidth is auto", "nothing else depends on it",
         {{hac, "variance=hac"}, {d->cluster, "cluster"}}},
        {!bounded, "unless bias is bounded", "only that interval rests on it", {{!isnan(o->curvature), "curvature"}}},
        {!(fit || rd) || in_pieces, "outside rd and a fit in memory", "only those keep the weights that its bound needs",
         {{bounded, "bias=bounded"}}},
        {bounded, "with bias=bounded", "its bound holds for a fit that is linear in y, along one x",
         {{robust, "robust"}, {family, "family"}, {quantile, "quantile"}, {surface, "several predictors"}}},
        {bounded, "with bias=bounded", "a bound on the second derivative limits the bias of levels and slopes, from local lines up",
         {{o->degree == 0, "degree=0"}, {o->deriv > 1, "a deriv above 1"}}},
        {rd && bounded, "in rd with bias=bounded", "no fit estimates the bias",
         {{o->bias_degree != NF_UNSET, "bias_degree"}, {o->bias_bandwidth.count, "bias_bandwidth"}}},
        {rd && bounded, "in rd with bias=bounded", "the bound is for a fit to each side alone", {{d->absorb, "absorb"}}},
        {rd && bounded && o->rd_selector == NF_UNSET, "with bias=bounded, unless a selector is named",
         "the shortest interval needs no allowance for ties", {{o->mass_points != NF_UNSET, "mass_points"}}},
        {o->deriv > 0, "with deriv", "a new row shows no derivative", {{prediction, "prediction intervals"}}},
        {family, "with family=binomial or poisson", "the family already says how y varies",
         {{robust, "robust"}, {quantile, "quantile"}, {prediction, "prediction intervals"}}},
        {o->family != NF_BINOMIAL, "unless the family is binomial", "only its y counts successes", {{d->trials, "trials"}}},
        {o->family != NF_POISSON, "unless the family is poisson", "only its y counts events", {{d->exposure, "exposure"}}},
        {quantile, "with quantile", "a quantile is robust already", {{robust, "robust"}}},
        {quantile, "with quantile", "fit a low and a high quantile instead", {{prediction, "prediction intervals"}}},
        {quantile, "with quantile", "it has no leverages; at=data gives fitted values",
         {{residuals, "extras=residuals"}, {variance && o->variance < NF_HAC, "a variance other than model or hac"}}},
        {d->cluster && !rd, "with cluster", "the clusters already say how the errors are related",
         {{d->time, "time"}, {variance, "variance"}}},
        {variance && !hac, "unless the variance is hac", "the others take the errors as independent", {{d->time, "time"}}},

        {surface, "with several predictors", "it takes the rows in the order of one x",
         {{quantile, "quantile"}, {d->time, "time"}, {o->variance == NF_NN, "variance=nn"}, {hac, "variance=hac"}}},
        {surface, "with several predictors", "its formula is for one",
         {{selector == NF_ROT, "the selector rot"}, {selector == NF_PLUGIN, "the selector plugin"}}},
        {surface, "with several predictors", "the model of a surface has no second derivative, and so no bias for one",
         {{o->deriv > 1, "a deriv above 1"}}},
        {surface, "with several predictors", "a cubic has up to 35 terms, and is kept for bias=corrected",
         {{o->degree > 2, "a degree above 2"}}},
        {surface && !auto_window, "with several predictors, unless bandwidth is auto", "the degree is chosen together with that window",
         {{auto_degree, "degree=auto"}}},
        {surface && bandwidth, "with a given bandwidth", "that is in the units of x", {{o->scale == 1, "scale"}}},

        {!isnan(o->period), "with period", "only a curve whose rows are all at hand wraps around",
         {{fit && surface, "several predictors"}, {in_pieces, "rows in pieces"}}},
        {!isnan(o->period) && (o->span_selector != NF_UNSET || selector == NF_ROT || selector == NF_PLUGIN),
         "with period and rot, plugin or a selected span", "it selects one window",
         {{o->quantile.count > 1, "several quantiles"}}},
        {fit && !isnan(o->period), "with period", "the copies of rows that close the circle would count in their estimates",
         {{d->covariates, "covariates"}, {d->absorb, "absorb"}, {d->cluster_count > 1, "two-way clusters"}}},
        {!isnan(o->period) && o->kernel == NF_GAUSSIAN, "with period and kernel=gaussian",
         "its window could reach around the circle", {{span, "span"}, {o->neighbors > 0, "neighbors"}}},

        {fit && !surface, "with one predictor", "it is for surfaces",
         {{!isnan(o->tolerance), "tolerance"}, {o->scale != NF_UNSET, "scale"}}},
    };
    /* clang-format on */
    return search(rules, NF_COUNT(rules), apply, wanted, found);
}

bool nf_conflict_at(size_t index, nf_conflict *conflict) {
    return find_conflict(0, &(nf_data){0}, &(nf_options){0}, false, index, conflict);
}

nf_code nf_refuse_conflicts(nf_run *run, unsigned command, const nf_data *data,
                            const nf_options *options) {
    nf_conflict found;
    if (!find_conflict(command, data, options, true, 0, &found))
        return NF_OK;
    return nf_fail_as(run, NF_BAD_OPTION, NF_CAUSE_CONFLICT, "%s cannot be used %s: %s",
                      found.setting, found.circumstance, found.reason);
}
