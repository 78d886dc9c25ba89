/* An nf_result as data frames, facts and notices. */
#include "glue.h"

#include <stdio.h>
#include <string.h>

enum { STATUS_COUNT = 1 << NF_FLAG_COUNT };

static SEXP text(const char *characters) {
    return characters ? Rf_mkCharCE(characters, CE_UTF8) : NA_STRING;
}

static SEXP texts(const char *const *values, size_t count) {
    SEXP vector = PROTECT(Rf_allocVector(STRSXP, (R_xlen_t)count));
    for (size_t i = 0; i < count; i++)
        SET_STRING_ELT(vector, (R_xlen_t)i, text(values[i]));
    UNPROTECT(1);
    return vector;
}

static SEXP named_list(size_t count) {
    SEXP list = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)count));
    Rf_setAttrib(list, R_NamesSymbol, Rf_allocVector(STRSXP, (R_xlen_t)count));
    UNPROTECT(1);
    return list;
}

static void put(SEXP list, size_t index, const char *name, SEXP value) {
    SET_VECTOR_ELT(list, (R_xlen_t)index, value);
    SEXP label = PROTECT(text(name));
    SET_STRING_ELT(Rf_getAttrib(list, R_NamesSymbol), (R_xlen_t)index, label);
    UNPROTECT(1);
}

static void *numbers_in(SEXP vector) {
    return TYPEOF(vector) == REALSXP ? (void *)REAL(vector) : (void *)INTEGER(vector);
}

/* The vector that the library filled, or else a copy. */
static SEXP take_numbers(glue_call *call, const nf_column *column, size_t count) {
    SEXPTYPE type = column->type == NF_REAL ? REALSXP : INTSXP;
    for (SEXP cell = CDR(call->kept); count && !Rf_isNull(cell); cell = CDR(cell)) {
        SEXP vector = CAR(cell);
        if ((SEXPTYPE)TYPEOF(vector) == type && (size_t)XLENGTH(vector) == count &&
            numbers_in(vector) == column->values) {
            /* A second reference would make R copy it at the first change. */
            SETCAR(cell, R_NilValue);
            return vector;
        }
    }
    SEXP copy = Rf_allocVector(type, (R_xlen_t)count);
    if (count)
        memcpy(numbers_in(copy), column->values,
               count * (type == REALSXP ? sizeof(double) : sizeof(int)));
    return copy;
}

static SEXP status_name(int status) {
    char name[128] = "ok";
    size_t length = 0;
    for (int bit = 0; bit < NF_FLAG_COUNT; bit++)
        if (status & (1 << bit))
            length += (size_t)snprintf(name + length, sizeof name - length, "%s%s",
                                       length ? "+" : "", nf_flag_name(bit));
    return text(name);
}

/* In place. The levels are "ok", then the others as they occur. */
static void make_factor(SEXP statuses) {
    int code_of[STATUS_COUNT] = {1}, status_of[STATUS_COUNT] = {0}, count = 1;
    for (int *cell = INTEGER(statuses), *end = cell + XLENGTH(statuses); cell < end; cell++) {
        int status = *cell & (STATUS_COUNT - 1);
        if (!code_of[status]) {
            status_of[count] = status;
            code_of[status] = ++count;
        }
        *cell = code_of[status];
    }
    SEXP levels = PROTECT(Rf_allocVector(STRSXP, count));
    for (int i = 0; i < count; i++)
        SET_STRING_ELT(levels, i, status_name(status_of[i]));
    Rf_setAttrib(statuses, R_LevelsSymbol, levels);
    Rf_setAttrib(statuses, R_ClassSymbol, Rf_mkString("factor"));
    UNPROTECT(1);
}

static void set_pair(SEXP object, SEXP attribute, int first, int second) {
    SEXP pair = PROTECT(Rf_allocVector(INTSXP, 2));
    INTEGER(pair)[0] = first;
    INTEGER(pair)[1] = second;
    Rf_setAttrib(object, attribute, pair);
    UNPROTECT(1);
}

static SEXP column_vector(glue_call *call, const nf_column *column, size_t rows) {
    size_t count = rows * column->width;
    SEXP vector = PROTECT(column->type == NF_TEXT ? texts(column->values, count)
                                                  : take_numbers(call, column, count));
    if (column->width != 1)
        set_pair(vector, R_DimSymbol, (int)rows, (int)column->width);
    if (column->type == NF_STATUS)
        make_factor(vector);
    UNPROTECT(1);
    return vector;
}

/* Gives room for the unit of each item of the list, or NULL if they are not wanted. */
static SEXP add_units(const glue_call *call, SEXP list) {
    if (!call->with_units)
        return NULL;
    SEXP units = PROTECT(Rf_allocVector(STRSXP, XLENGTH(list)));
    Rf_setAttrib(list, Rf_install("units"), units);
    UNPROTECT(1);
    return units;
}

static SEXP data_frame(glue_call *call, const nf_table *table) {
    SEXP frame = PROTECT(named_list(table->column_count));
    for (size_t i = 0; i < table->column_count; i++)
        put(frame, i, table->columns[i].name, column_vector(call, &table->columns[i], table->rows));
    SEXP units = add_units(call, frame);
    for (size_t i = 0; units && i < table->column_count; i++)
        SET_STRING_ELT(units, (R_xlen_t)i, glue_unit_name(table->columns[i].unit));
    set_pair(frame, R_RowNamesSymbol, NA_INTEGER, -(int)table->rows);
    Rf_setAttrib(frame, R_ClassSymbol, Rf_mkString("data.frame"));
    UNPROTECT(1);
    return frame;
}

static SEXP fact_list(const glue_call *call) {
    const nf_result *result = call->result;
    SEXP facts = PROTECT(named_list(result->fact_count)), units = add_units(call, facts);
    for (size_t i = 0; i < result->fact_count; i++) {
        const nf_fact *fact = &result->facts[i];
        put(facts, i, fact->name, fact->text ? texts(&fact->text, 1) : Rf_ScalarReal(fact->number));
        if (units)
            SET_STRING_ELT(units, (R_xlen_t)i, glue_unit_name(fact->unit));
    }
    UNPROTECT(1);
    return facts;
}

static SEXP notice_codes(const nf_result *result) {
    SEXP codes = PROTECT(Rf_allocVector(STRSXP, (R_xlen_t)result->notice_count));
    for (size_t i = 0; i < result->notice_count; i++)
        SET_STRING_ELT(codes, (R_xlen_t)i, text(nf_notice_name((int)result->notice_codes[i])));
    UNPROTECT(1);
    return codes;
}

SEXP glue_answer(glue_call *call) {
    const nf_result *result = call->result;
    size_t tables = result->table_count;
    SEXP answer = PROTECT(named_list(tables + 3));
    for (size_t i = 0; i < tables; i++)
        put(answer, i, result->tables[i].name, data_frame(call, &result->tables[i]));
    put(answer, tables, "facts", fact_list(call));
    put(answer, tables + 1, "notices", texts(result->notices, result->notice_count));
    put(answer, tables + 2, "notice_codes", notice_codes(result));
    UNPROTECT(1);
    return answer;
}

static SEXP part_of(const char *message, size_t begin, size_t end) {
    return Rf_ScalarString(Rf_mkCharLenCE(message + begin, (int)(end - begin), CE_UTF8));
}

SEXP glue_failure(nf_code code, const nf_error *error) {
    const char *kind = code == NF_BAD_OPTION ? "option" : code == NF_NO_MEMORY ? "memory" : "data";
    size_t length = strlen(error->message);
    bool cites = error->row && error->row_begin < error->row_end && error->row_end <= length;
    SEXP failure = PROTECT(named_list(5));
    put(failure, 0, "kind", Rf_mkString(kind));
    put(failure, 1, "cause", Rf_mkString(glue_cause_name(error->cause)));
    put(failure, 2, "before", part_of(error->message, 0, cites ? error->row_begin : length));
    put(failure, 3, "row", cites ? Rf_ScalarInteger((int)error->row) : R_NilValue);
    put(failure, 4, "after", part_of(error->message, cites ? error->row_end : length, length));
    Rf_setAttrib(failure, R_ClassSymbol, Rf_mkString("failure"));
    UNPROTECT(1);
    return failure;
}
