#include "support/noisy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"

double noisy_mean(double x) {
    return sin(2 * M_PI * x) + 1.5 * exp(-0.5 * pow((x - 0.5) / 0.02, 2));
}

void draw_noisy(uint64_t seed, size_t n, double correlation, noisy *sample) {
    nf_random random = {seed};
    double total = 0, error = nf_random_normal(&random);
    for (size_t i = 0; i < n; i++)
        sample->x[i] = total -= log(nf_random_uniform(&random));
    for (size_t i = 0; i < n; i++) {
        sample->x[i] /= total;
        error =
            correlation * error + sqrt(1 - correlation * correlation) * nf_random_normal(&random);
        sample->y[i] = noisy_mean(sample->x[i]) + 0.3 * error;
    }
    sample->data = (nf_data){.rows = n, .x = sample->x, .y = sample->y};
}

nf_options options_of(const char *words) {
    static double numbers[16];
    static size_t used;
    nf_options options = nf_default_options();
    char name[32], value[64], *end;
    for (int length; sscanf(words, " %31[^=]=%63s%n", name, value, &length) == 2; words += length) {
        double *number = &numbers[used++ % 16];
        *number = strtod(value, &end);
        assert_int_equal(*end ? nf_set_text(&options, name, value, NULL)
                              : nf_set_numbers(&options, name, number, 1, NULL),
                         NF_OK);
    }
    return options;
}

nf_result *fit_with(const nf_data *data, const char *words) {
    nf_options options = options_of(words);
    return must(nf_fit, data, &options);
}

void assert_same_column(const nf_result *a, const nf_result *b, const char *name, double factor,
                        double tolerance) {
    const double *first = nf_reals(a, name), *second = nf_reals(b, name);
    for (size_t i = 0; i < a->tables[0].rows; i++)
        if (!(fabs(factor * first[i] - second[i]) <= tolerance * fabs(factor)))
            fail_msg("%s[%zu] is %.17g and %.17g", name, i, factor * first[i], second[i]);
}
