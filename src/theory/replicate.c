/* The Monte Carlo loop of a study. */
#include <string.h>

#include "base/parallel.h"
#include "theory/study.h"

enum { MOST_CHUNKS_PER_SETTING = 64, POWERS = 5 };

static const double NANOSECONDS_PER_ROW = 100;

/* Sums of powers of deviations from the population target, which is near enough to their mean. */
typedef struct tally {
    double noisy[POWERS], clean[POWERS];
    double intervals, covered, flagged;
} tally;

typedef struct replication_job {
    const nf_study *study;
    const nf_finding *findings;
    size_t chunk_size, chunks_per_setting;
    tally *tallies; /* chunk by chunk, one per target */
} replication_job;

static void mix(nf_random *random, uint64_t bits) {
    random->state ^= bits;
    random->state = nf_random_bits(random);
}

/* Settings are independent, and none depends on which others the study holds. */
static nf_random stream_for(const nf_study *study, nf_setting setting, size_t replication) {
    nf_random random = {0};
    uint64_t bandwidth;
    memcpy(&bandwidth, &setting.bandwidth, sizeof bandwidth);
    const uint64_t keys[] = {study->seed, (uint64_t)setting.degree, setting.rows, bandwidth,
                             replication};
    for (size_t i = 0; i < NF_COUNT(keys); i++)
        mix(&random, keys[i]);
    return random;
}

static void add_powers(double sums[POWERS], double value) {
    double power = 1;
    for (size_t j = 0; j < POWERS; j++) {
        sums[j] += power;
        power *= value;
    }
}

static void record(const replication_job *job, size_t setting, const nf_result *noisy,
                   const nf_result *clean, tally *tallies) {
    const nf_study *study = job->study;
    const double *estimate = nf_reals(noisy, "estimate"), *expected = nf_reals(clean, "estimate");
    const double *lower = nf_reals(noisy, "lower"), *upper = nf_reals(noisy, "upper");
    const int32_t *status = nf_integers(noisy, "status");
    for (size_t t = 0; t < study->fit_options.at.count; t++) {
        tallies[t].flagged += (status[t] & ~NF_EXTRAPOLATED) != 0;
        if (isnan(estimate[t]))
            continue;
        double truth =
            nf_model_mean(&study->model, study->fit_options.deriv, study->fit_options.at.values[t]);
        double target =
            truth + job->findings[t * nf_setting_count(study) + setting].bias.population;
        add_powers(tallies[t].noisy, estimate[t] - target);
        add_powers(tallies[t].clean, expected[t] - target);
        tallies[t].intervals += lower != NULL;
        tallies[t].covered += lower && lower[t] <= truth && truth <= upper[t];
    }
}

static nf_code replicate_chunk(nf_run *worker, void *context, size_t chunk) {
    const replication_job *job = context;
    const nf_study *study = job->study;
    size_t index = chunk / job->chunks_per_setting;
    nf_setting setting = nf_setting_at(study, index);
    nf_options options = study->fit_options;
    options.degree = setting.degree;
    options.bandwidth = setting.bandwidth;
    options.threads = 1;
    options.progress = worker->progress;
    options.context = worker->context;
    nf_options bare = options;
    bare.intervals = NF_NO_INTERVALS;
    bare.variance = NF_UNSET;
    bare.level = NAN;

    const nf_block *mark = nf_mark(worker);
    double *x, *mean, *y;
    NF_NEW(worker, x, setting.rows);
    NF_NEW(worker, mean, setting.rows);
    NF_NEW(worker, y, setting.rows);
    const nf_data noisy_rows = {.rows = setting.rows, .x = x, .y = y};
    const nf_data clean_rows = {.rows = setting.rows, .x = x, .y = mean};
    nf_range range =
        nf_chunk(study->replications, job->chunk_size, chunk % job->chunks_per_setting);
    for (size_t replication = range.begin; replication < range.end; replication++) {
        nf_random random = stream_for(study, setting, replication);
        nf_model_draw(&study->model, &random, setting.rows, x, mean, y);
        nf_result *noisy, *clean;
        NF_TRY(nf_report(worker, 0));
        NF_TRY(study->fit(&noisy_rows, &options, &noisy, &worker->error));
        /* The fit is linear in y, so this is the estimate's exact mean given x. */
        nf_code code = study->fit(&clean_rows, &bare, &clean, &worker->error);
        if (code == NF_OK)
            record(job, index, noisy, clean, job->tallies + chunk * options.at.count);
        nf_result_free(noisy);
        nf_result_free(clean);
        NF_TRY(code);
    }
    nf_release(worker, mark);
    return NF_OK;
}

static void merge(tally *total, const tally *part) {
    for (size_t j = 0; j < POWERS; j++) {
        total->noisy[j] += part->noisy[j];
        total->clean[j] += part->clean[j];
    }
    total->intervals += part->intervals;
    total->covered += part->covered;
    total->flagged += part->flagged;
}

static double variance_of(const double sums[POWERS]) {
    if (sums[0] < 2)
        return NAN;
    return fmax(0, sums[2] - sums[1] * sums[1] / sums[0]) / (sums[0] - 1);
}

/* The standard error of the standard deviation, from the fourth central moment. */
static double deviation_error(const double sums[POWERS]) {
    double n = sums[0], mean = sums[1] / n, variance = variance_of(sums);
    double fourth =
        (sums[4] - mean * (4 * sums[3] - mean * (6 * sums[2] - 3 * mean * sums[1]))) / n;
    double excess = fmax(0, fourth - variance * variance * (n - 3) / (n - 1));
    return variance == 0 ? 0 : sqrt(excess / (4 * n * variance));
}

static void conclude(const tally *total, nf_finding *finding) {
    double samples = total->noisy[0], coverage = total->covered / total->intervals;
    finding->samples = (int32_t)samples;
    finding->flagged = (int32_t)total->flagged;
    finding->bias.measured = finding->bias.population + total->clean[1] / samples;
    finding->bias.error = sqrt(variance_of(total->clean) / samples);
    finding->spread.measured = sqrt(variance_of(total->noisy));
    finding->spread.error = deviation_error(total->noisy);
    finding->coverage.measured = coverage;
    finding->coverage.error = sqrt(coverage * (1 - coverage) / total->intervals);
}

nf_code nf_replicate(nf_run *run, const nf_study *study, nf_finding *findings) {
    size_t settings = nf_setting_count(study), targets = study->fit_options.at.count;
    replication_job job = {.study = study, .findings = findings};
    job.chunk_size = nf_chunk_count(study->replications, MOST_CHUNKS_PER_SETTING);
    job.chunks_per_setting = nf_chunk_count(study->replications, job.chunk_size);
    size_t chunks = settings * job.chunks_per_setting;
    NF_NEW(run, job.tallies, chunks * targets);
    memset(job.tallies, 0, chunks * targets * sizeof *job.tallies);

    double rows = 0;
    for (size_t s = 0; s < settings; s++)
        rows += (double)nf_setting_at(study, s).rows * (double)study->replications;
    run->stage = "simulating";
    NF_TRY(nf_parallel(run, chunks, rows * NANOSECONDS_PER_ROW, replicate_chunk, &job));

    for (size_t s = 0; s < settings; s++)
        for (size_t t = 0; t < targets; t++) {
            tally total = {0};
            for (size_t chunk = 0; chunk < job.chunks_per_setting; chunk++)
                merge(&total, &job.tallies[(s * job.chunks_per_setting + chunk) * targets + t]);
            conclude(&total, &findings[t * settings + s]);
        }
    return NF_OK;
}
