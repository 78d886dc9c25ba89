#include "write/sheet.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "nearfit.h"
#include "support/decimal.h"

/* Grid points are a product and a sum away from exact. */
static const double ROUNDINGS = 4;

static char *write_digits(char *out, uint64_t value, int count) {
    for (int i = count; i-- > 0; value /= 10)
        out[i] = (char)('0' + value % 10);
    return out + count;
}

static char *write_word(char *out, const char *word) {
    while (*word)
        *out++ = *word++;
    return out;
}

static char *write_status(char *out, int32_t status) {
    if (status == 0)
        return write_word(out, "ok");
    for (int bit = 0; bit < NF_FLAG_COUNT; bit++) {
        if (status >> bit & 1)
            out = write_word(write_word(out, nf_flag_name(bit)), status >> (bit + 1) ? "+" : "");
    }
    return out;
}

static tick known_tick(const sheet_column *column, size_t row) {
    return column->ticks ? column->ticks[row % column->tick_count] : NO_TICK;
}

static double position_at(const sheet_column *column, size_t row) {
    return ((const double *)column->values)[row];
}

static tick tick_at(const sheet_column *column, size_t row) {
    tick known = known_tick(column, row);
    if (known != NO_TICK)
        return known;
    double position = position_at(column, row), whole = floor(position);
    double unit = ticks_per_unit(column->axis);
    return column->axis->origin + (tick)(int64_t)whole * (int64_t)unit +
           llround((position - whole) * unit);
}

static char *write_time(char *out, const sheet_column *column, tick ticks) {
    ticks += column->resolution / 2;
    int64_t in_day = ticks_past(ticks, TICKS_PER_DAY);
    if (column->axis->kind != AXIS_CLOCK) {
        date day = date_of_day((int64_t)((ticks - in_day) / TICKS_PER_DAY));
        out = write_word(write_digits(out, (uint64_t)day.year, 4), "-");
        out = write_word(write_digits(out, (uint64_t)day.month, 2), "-");
        out = write_digits(out, (uint64_t)day.day, 2);
        if (column->resolution == TICKS_PER_DAY)
            return out;
        *out++ = 'T';
    }
    uint64_t seconds = (uint64_t)(in_day / TICKS_PER_SECOND);
    out = write_word(write_digits(out, seconds / 3600, 2), ":");
    out = write_word(write_digits(out, seconds / 60 % 60, 2), ":");
    out = write_digits(out, seconds % 60, 2);
    if (column->resolution < TICKS_PER_SECOND) {
        out = write_digits(write_word(out, "."), (uint64_t)(in_day % TICKS_PER_SECOND), 9);
        for (int64_t step = column->resolution; step > 1; step /= 10)
            out--;
    }
    return write_word(out, column->axis->zoned ? "Z" : "");
}

static char *write_whole(char *out, tick whole) {
    static const int64_t QUADRILLION = 1000000000000000;
    if (whole / QUADRILLION == 0)
        return write_decimal(out, (double)whole);
    tick high = whole / QUADRILLION, low = whole % QUADRILLION;
    return write_digits(write_whole(out, high), (uint64_t)(low < 0 ? -low : low), 15);
}

/* The origin's digits, and those of the fraction that a target between whole numbers has. */
static char *write_huge_number(char *out, const sheet_column *column, size_t row) {
    if (known_tick(column, row) != NO_TICK)
        return write_whole(out, known_tick(column, row));
    double offset = position_at(column, row), rough = (double)column->axis->origin + offset;
    if (fabs(rough) < 1e15 || fabs(offset) > 1e30)
        return write_decimal(out, rough);
    double whole = rough < 0 ? ceil(offset) : floor(offset);
    out = write_whole(out, column->axis->origin + (tick)whole);
    uint64_t fraction = (uint64_t)(fabs(offset - whole) * 1e15);
    if (fraction)
        for (out = write_digits(write_word(out, "."), fraction, 15); out[-1] == '0';)
            out--;
    return out;
}

char *write_cell(char *out, const sheet_column *column, size_t row) {
    if (column->kind == CELL_INTEGER)
        return write_decimal(out, ((const int32_t *)column->values)[row]);
    if (column->kind == CELL_STATUS)
        return write_status(out, ((const int32_t *)column->values)[row]);
    double value = position_at(column, row);
    if (isnan(value))
        return out;
    if (column->kind == CELL_REAL || isinf(value))
        return write_decimal(out, value);
    return is_temporal(column->axis) ? write_time(out, column, tick_at(column, row))
                                     : write_huge_number(out, column, row);
}

void choose_resolution(sheet_column *column, size_t rows, double slack) {
    if (column->kind != CELL_POSITION || !is_temporal(column->axis))
        return;
    double largest = 0;
    for (size_t row = 0; row < rows && !column->ticks; row++)
        largest = fmax(largest, fabs(position_at(column, row)));
    slack += ROUNDINGS * DBL_EPSILON * largest * ticks_per_unit(column->axis);

    bool may_be_dates = column->axis->kind == AXIS_DATE && !column->axis->zoned;
    int64_t step = may_be_dates ? TICKS_PER_DAY : TICKS_PER_SECOND;
    for (size_t row = 0; row < rows && step > 1;) {
        int64_t past =
            isfinite(position_at(column, row)) ? ticks_past(tick_at(column, row), step) : 0;
        if ((double)MIN(past, step - past) <= slack)
            row++;
        else
            step = step == TICKS_PER_DAY ? TICKS_PER_SECOND : step / 1000;
    }
    column->resolution = step;
}
