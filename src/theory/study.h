/* A Monte Carlo study: its plan, and what it finds. */
#ifndef NF_THEORY_STUDY_H
#define NF_THEORY_STUDY_H

#include "base/result.h"
#include "theory/models.h"

/* The whole pipeline, which lies above this folder and so is handed in. */
typedef nf_code nf_fitter(const nf_data *, const nf_options *, nf_result **, nf_error *);

typedef struct nf_study {
    nf_true_model model;
    nf_list degrees, rows, bandwidths;
    size_t replications;
    uint64_t seed;
    nf_fitter *fit;
    nf_options fit_options; /* with at, kernel, deriv and intervals settled */
} nf_study;

/* One degree, sample size and bandwidth. */
typedef struct nf_setting {
    int degree;
    size_t rows;
    double bandwidth;
} nf_setting;

static inline size_t nf_setting_count(const nf_study *study) {
    return study->degrees.count * study->rows.count * study->bandwidths.count;
}

/* The bandwidth varies fastest, and the degree slowest. */
static inline nf_setting nf_setting_at(const nf_study *study, size_t index) {
    size_t group = index / study->bandwidths.count;
    return (nf_setting){(int)study->degrees.values[group / study->rows.count],
                        (size_t)study->rows.values[group % study->rows.count],
                        study->bandwidths.values[index % study->bandwidths.count]};
}

/* A Monte Carlo figure with its standard error, and what theory expects of it. */
typedef struct nf_figure {
    double measured, error, population, asymptotic;
} nf_figure;

/* At one target, under one setting. */
typedef struct nf_finding {
    nf_figure bias, spread, coverage;
    int32_t samples; /* that gave an estimate */
    int32_t flagged; /* samples whose status was not ok */
} nf_finding;

/* Fills in the measured values and their errors, target by target, a finding per setting. */
nf_code nf_replicate(nf_run *run, const nf_study *study, nf_finding *findings);

/* Adds the tables "simulation" and "slopes". */
nf_code nf_run_study(nf_run *run, const nf_study *study, nf_result *result);

#endif
