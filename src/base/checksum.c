#include "base/checksum.h"

#include "base/dispatch.h"
#include "base/frame.h"
#include "base/random.h"

struct nf_summed_columns {
    nf_summed_column each[NF_DATA_COLUMNS];
};

typedef uint64_t summer(const double *values, size_t begin, size_t end);
NF_DECLARE_SETS(summer, nf_sum_of_hashes);

static nf_summed_columns columns_of(const nf_data *data) {
    nf_summed_columns columns;
    for (size_t i = 0; i < NF_DATA_COLUMNS; i++) {
        nf_data_column column = nf_data_column_at(data, i);
        columns.each[i] = (nf_summed_column){.values = column.values, data->rows * column.width};
    }
    return columns;
}

nf_code nf_checksum_begin(nf_run *run, const nf_data *data) {
    NF_NEW(run, run->summed, 1);
    *run->summed = columns_of(data);
    return NF_OK;
}

nf_summed_column *nf_claim_column(nf_run *run, const double *values, size_t count) {
    for (size_t i = 0; run->summed && values && i < NF_DATA_COLUMNS; i++) {
        nf_summed_column *column = &run->summed->each[i];
        if (column->values == values && column->count == count && !column->claimed) {
            column->claimed = true;
            return column;
        }
    }
    return NULL;
}

uint64_t nf_sum_range(const nf_run *run, const nf_summed_column *column, nf_range range) {
    return column ? NF_CHOOSE(run, nf_sum_of_hashes)(column->values, range.begin, range.end) : 0;
}

uint64_t nf_checksum_end(nf_run *run) {
    uint64_t checksum = 0;
    for (size_t i = 0; i < NF_DATA_COLUMNS; i++) {
        const nf_summed_column *column = &run->summed->each[i];
        uint64_t sum = column->values && !column->claimed
                           ? nf_sum_range(run, column, (nf_range){0, column->count})
                           : column->sum;
        checksum = nf_random_bits(&(nf_random){checksum + sum});
    }
    run->summed = NULL;
    return checksum;
}

uint64_t nf_checksum(const nf_data *data) {
    nf_summed_columns columns = columns_of(data);
    nf_run run = nf_run_begin(&(nf_options){.threads = 1, .instructions = NF_UNSET});
    run.summed = &columns;
    return nf_checksum_end(&run);
}
