/* A fitted model: nf_fit with a memo (base/memo.h) that lasts. */
#include <stdlib.h>
#include <string.h>

#include "api/adjusted.h"
#include "api/conflicts.h"
#include "api/fit.h"
#include "base/frame.h"
#include "base/memo.h"
#include "base/sort.h"
#include "smooth/targets.h"

struct nf_model {
    nf_data data;       /* in the memo's memory, as the lists among the options are */
    nf_options options; /* as they were given, less the targets and the callbacks */
    nf_memo *memo;
};

bool nf_model_pays(const nf_data *data, const nf_options *options) {
    return !nf_window_is_given(options) || options->intervals != NF_NO_INTERVALS ||
           options->degree == NF_DEGREE_AUTO || options->extras > 0 || options->robust > 0 ||
           options->family > NF_NORMAL || options->quantile.count || data->predictors > 1 ||
           nf_has_controls(data);
}

static nf_code keep_list(nf_run *run, nf_list *list) {
    double *copy = NULL;
    if (list->count)
        NF_NEW(run, copy, list->count);
    NF_TRY(nf_gather(run, list->values, NULL, list->count, copy));
    list->values = copy;
    return NF_OK;
}

static nf_code keep_names(nf_run *run, nf_data *data) {
    const char **names = NULL;
    if (data->covariate_names)
        NF_NEW(run, names, data->covariate_count);
    for (size_t j = 0; names && j < data->covariate_count; j++) {
        size_t bytes = strlen(data->covariate_names[j]) + 1;
        char *copy;
        NF_NEW(run, copy, bytes);
        names[j] = memcpy(copy, data->covariate_names[j], bytes);
    }
    data->covariate_names = names;
    return NF_OK;
}

/* What a prediction may change. */
static void take_request(nf_options *options, const nf_options *request) {
    options->at = request->at, options->at_data = request->at_data, options->at_by = request->at_by;
    options->grid = request->grid, options->grids = request->grids;
    options->intervals = request->intervals == NF_UNSET ? options->intervals : request->intervals;
    options->extras = request->extras == NF_UNSET ? options->extras : request->extras;
    if (request->at_by.count && options->extras > 0)
        options->extras &= ~NF_RESIDUALS; /* some groups may be passed over */
    options->level = isnan(request->level) ? options->level : request->level;
    options->threads = request->threads == NF_UNSET ? options->threads : request->threads;
    options->progress = request->progress, options->allocate_column = request->allocate_column;
    options->name_group = request->name_group, options->context = request->context;
    options->checksum = NULL;
}

static nf_code learn(nf_run *run, nf_model *model, const nf_options *options, nf_result *result) {
    nf_options none = nf_default_options();
    model->options = *options;
    take_request(&model->options, &none);
    NF_TRY(keep_list(run, &model->options.bandwidths));
    NF_TRY(keep_list(run, &model->options.quantile));
    NF_TRY(keep_names(run, &model->data));
    NF_TRY(nf_take_rows(run, &model->data, NULL, model->data.rows));
    nf_remember(run, NF_STAGE_COLUMNS, &model->data);
    nf_options own = model->options;
    take_request(&own, options);
    return nf_compute(run, nf_fit_any, model->data, own, result);
}

static nf_code fit_model(nf_run *run, const nf_data *data, const nf_options *options,
                         nf_model *model, nf_result **result) {
    model->data = data ? *data : (nf_data){0};
    NF_TRY(nf_begin_call(run, NF_FOR_FIT, &model->data, options, result));
    nf_run learner;
    nf_code code = nf_part_begin(run, NULL, &model->memo, true, &learner);
    if (code == NF_OK)
        code = learn(&learner, model, options, *result);
    return nf_part_end(run, &learner, code);
}

nf_code nf_model_new(const nf_data *data, const nf_options *options, nf_model **model,
                     nf_result **result, nf_error *error) {
    nf_options own = options ? *options : nf_default_options();
    nf_run run = nf_run_begin(&own);
    if (!model)
        return nf_run_end(&run, nf_fail(&run, NF_BAD_OPTION, "model must not be NULL"), error);
    nf_result *unwanted = NULL;
    result = result ? result : &unwanted;
    *result = NULL;
    run.spare = &(nf_block *){NULL};
    *model = calloc(1, sizeof **model);
    nf_code code = *model ? fit_model(&run, data, &own, *model, result)
                          : nf_fail(&run, NF_NO_MEMORY, "out of memory for the model");
    code = nf_end_call(&run, code, &own, result, error);
    nf_result_free(unwanted);
    if (code != NF_OK) {
        nf_model_free(*model);
        *model = NULL;
    }
    return code;
}

/* The errors are studied only as far as the fit's own intervals and extras need. */
static bool was_studied_for(const nf_options *fitted, const nf_options *asked) {
    int intervals = asked->intervals == NF_UNSET ? NF_CONFIDENCE : asked->intervals;
    int had = fitted->intervals == NF_UNSET ? NF_CONFIDENCE : fitted->intervals;
    return (had || !intervals) && !(intervals & ~had & NF_PREDICTION) &&
           !(NF_MAX(asked->extras, 0) & ~NF_MAX(fitted->extras, 0));
}

static nf_code predict(nf_run *run, const nf_model *model, const nf_options *request,
                       const nf_options *options, nf_result **result) {
    NF_TRY(nf_check_options(run, request, NF_FOR_PREDICT));
    if (model->data.predictors == 1 && options->bandwidths.count > 1)
        return nf_fail(run, NF_BAD_OPTION,
                       "each target had its own bandwidth, so others have none");
    if (options->at_by.count &&
        (!model->data.by || options->at_by.count * model->data.predictors != options->at.count))
        return nf_fail(run, NF_BAD_OPTION,
                       "at_by needs a fit with by, and a label for each target in at");
    /* Estimates alone can be had of any fit, whatever it was told of the errors. */
    NF_TRY(options->intervals == NF_NO_INTERVALS
               ? nf_refuse_conflicts(run, NF_FOR_PREDICT, &(nf_data){0}, request)
               : nf_refuse_conflicts(run, NF_FOR_FIT, &model->data, options));
    NF_TRY(nf_result_new(run, options, result));
    run->memo = was_studied_for(&model->options, options) ? model->memo : NULL;
    return nf_compute(run, nf_fit_any, model->data, *options, *result);
}

nf_code nf_model_predict(const nf_model *model, const nf_options *options, nf_result **result,
                         nf_error *error) {
    nf_options request = options ? *options : nf_default_options();
    nf_options own = model ? model->options : request;
    take_request(&own, &request);
    nf_run run = nf_run_begin(&own);
    if (!model || !result)
        return nf_run_end(&run, nf_fail(&run, NF_BAD_OPTION, "model and result must not be NULL"),
                          error);
    *result = NULL;
    return nf_end_call(&run, predict(&run, model, &request, &own, result), &own, result, error);
}

const nf_data *nf_model_data(const nf_model *model) {
    return &model->data;
}

void nf_model_free(nf_model *model) {
    if (model)
        nf_memo_free(model->memo);
    free(model);
}
