/* Sets and checks options by name, from their table. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "api/call.h"
#include "api/option_table.h"

#define EACH_OPTION(entry)                                                                         \
    for (const nf_option *(entry) = NF_OPTIONS; (entry) < NF_OPTIONS + NF_OPTION_COUNT; (entry)++)

#define VALUE(type, options, entry) (*(type *)((char *)(options) + (entry)->offset))

const nf_option_info *nf_option_at(size_t index) {
    return index < NF_OPTION_COUNT ? &NF_OPTIONS[index].info : NULL;
}

static void unset(nf_options *options, const nf_option *entry) {
    if (entry->kind == REAL)
        VALUE(double, options, entry) = NAN;
    else if (entry->kind == LIST)
        VALUE(nf_list, options, entry) = (nf_list){NULL, 0};
    else
        VALUE(int, options, entry) = NF_UNSET;
}

static bool is_given(const nf_options *options, const nf_option *entry) {
    if (entry->kind == REAL)
        return !isnan(VALUE(const double, options, entry));
    if (entry->kind == LIST)
        return VALUE(const nf_list, options, entry).count > 0;
    return VALUE(const int, options, entry) != NF_UNSET;
}

nf_options nf_default_options(void) {
    nf_options options = {0};
    EACH_OPTION(entry) {
        unset(&options, entry);
    }
    return options;
}

static bool is_named(const char *name, const char *text, size_t length) {
    return name[0] == text[0] && strncmp(name, text, length) == 0 && !name[length];
}

static int word_count(const nf_option *entry) {
    int count = 0;
    while (entry->info.words && entry->info.words[count])
        count++;
    return count;
}

enum { CHOICES_BYTES = 160, GIVEN_BYTES = 60 };

/* A command is not known yet while its options are set. */
static const unsigned ANY_COMMAND = ~0U;

/* Among words that ", " parts. An option's entries for several computations repeat some. */
static bool is_listed(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *found = words; (found = strstr(found, word)); found++)
        if ((found == words || found[-1] == ' ') && (!found[length] || found[length] == ','))
            return true;
    return false;
}

/* What the option's forms for these commands accept; false if it has none. */
static bool list_choices(const char *name, unsigned commands, char choices[CHOICES_BYTES]) {
    const char *numbers = NULL;
    char words[CHOICES_BYTES] = "";
    size_t length = 0;
    EACH_OPTION(entry) {
        if (strcmp(entry->info.name, name) != 0 || !(entry->info.commands & commands))
            continue;
        if (entry->range && !numbers)
            numbers = entry->range->description;
        int listed = entry->range && entry->range->hides_words ? 0 : word_count(entry);
        const char *const *offered = entry->offered ? &entry->offered : entry->info.words;
        for (int i = 0; i < (entry->offered ? 1 : listed) && length < sizeof words; i++)
            if (!is_listed(words, offered[i]))
                length += (size_t)snprintf(words + length, sizeof words - length, "%s%s",
                                           length ? ", " : "", offered[i]);
    }
    return snprintf(choices, CHOICES_BYTES, "%s%s%s%s", numbers ? numbers : "",
                    numbers && length ? " or " : "", strchr(words, ',') ? "one of " : "",
                    words) > 0;
}

static nf_code reject(nf_error *error, const char *name, unsigned commands, const char *given) {
    char choices[CHOICES_BYTES], of_rd[CHOICES_BYTES];
    bool rd_differs = commands == ANY_COMMAND && list_choices(name, NF_FOR_RD, of_rd) &&
                      list_choices(name, ~(unsigned)NF_FOR_RD, choices) &&
                      strcmp(choices, of_rd) != 0;
    if (rd_differs)
        nf_explain(error, NF_CAUSE_VALUE, "%s must be %s, not %s; in rd, %s", name, choices, given,
                   of_rd);
    else if (list_choices(name, commands, choices))
        nf_explain(error, NF_CAUSE_VALUE, "%s must be %s, not %s", name, choices, given);
    else
        nf_explain(error, NF_CAUSE_UNKNOWN, "there is no option called \"%.60s\"", name);
    return NF_BAD_OPTION;
}

static nf_code reject_number(nf_error *error, const char *name, unsigned commands, double given) {
    char text[GIVEN_BYTES];
    (void)snprintf(text, sizeof text, "%.15g", given);
    return reject(error, name, commands, text);
}

static nf_code reject_text(nf_error *error, const char *name, unsigned commands,
                           const char *given) {
    char quoted[GIVEN_BYTES];
    (void)snprintf(quoted, sizeof quoted, "\"%.56s\"", given);
    return reject(error, name, commands, quoted);
}

static bool in_range(const nf_option *entry, double value) {
    if (isnan(value))
        return entry->range->may_be_missing;
    return value >= entry->range->least && value <= entry->range->greatest &&
           (entry->kind != WHOLE || value == floor(value));
}

/* The last form to be set is the one that counts. */
static void unset_every_form(nf_options *options, const char *name) {
    EACH_OPTION(entry) {
        if (strcmp(entry->info.name, name) == 0)
            unset(options, entry);
    }
}

static bool parse_words(const nf_option *entry, const char *text, int *value) {
    int count = word_count(entry);
    bool none = false;
    *value = 0;
    do {
        text += strspn(text, " ");
        size_t length = entry->kind == WORDS ? strcspn(text, ", ") : strlen(text);
        int word = 0;
        while (word < count && !is_named(entry->info.words[word], text, length))
            word++;
        if (word == count)
            return false;
        if (entry->kind != WORDS)
            *value = entry->first_word + word;
        else if (word == count - 1)
            none = true;
        else
            *value |= 1 << word;
        text += length + (text[length] == ',');
    } while (*text);
    return !(none && *value);
}

nf_code nf_set_text(nf_options *options, const char *name, const char *text, nf_error *error) {
    EACH_OPTION(entry) {
        int value = 0;
        if (strcmp(entry->info.name, name) == 0 && parse_words(entry, text, &value)) {
            unset_every_form(options, name);
            VALUE(int, options, entry) = value;
            return NF_OK;
        }
    }
    return reject_text(error, name, ANY_COMMAND, text);
}

nf_code nf_set_numbers(nf_options *options, const char *name, const double *values, size_t count,
                       nf_error *error) {
    EACH_OPTION(entry) {
        if (strcmp(entry->info.name, name) != 0 || !entry->range ||
            (entry->kind == LIST ? count == 0 : count != 1))
            continue;
        /* Lists are checked when they are used. */
        if (entry->kind != LIST && !in_range(entry, values[0]))
            return reject_number(error, name, ANY_COMMAND, values[0]);
        unset_every_form(options, name);
        if (entry->kind == LIST)
            VALUE(nf_list, options, entry) = (nf_list){values, count};
        else if (entry->kind == REAL)
            VALUE(double, options, entry) = values[0];
        else
            VALUE(int, options, entry) = (int)values[0];
        return NF_OK;
    }
    return count == 1 ? reject_number(error, name, ANY_COMMAND, values[0])
                      : reject(error, name, ANY_COMMAND, count ? "a list" : "an empty list");
}

static bool is_word(const nf_option *entry, int value) {
    int choices = entry->kind == WORDS ? (1 << word_count(entry)) / 2 : word_count(entry);
    return value >= entry->first_word && value < entry->first_word + choices;
}

/* Where a list first leaves its range; its length if it never does. */
static size_t first_out_of_range(const nf_option *entry, nf_list list) {
    size_t i = 0;
    while (i < list.count && in_range(entry, list.values[i]))
        i++;
    return i;
}

static bool is_readable(nf_list list) {
    return list.values && list.count <= NF_MAX_ROWS;
}

static bool accepts(const nf_option *entry, const nf_options *options) {
    if (entry->kind == REAL)
        return in_range(entry, VALUE(const double, options, entry));
    if (entry->kind == LIST) {
        nf_list list = VALUE(const nf_list, options, entry);
        return is_readable(list) && first_out_of_range(entry, list) == list.count;
    }
    int value = VALUE(const int, options, entry);
    return is_word(entry, value) || (entry->range && in_range(entry, value));
}

/* Several forms, and several names, may stand for one field. */
static bool is_accepted(const nf_option *given, const nf_options *options, unsigned command) {
    EACH_OPTION(entry) {
        if (entry->offset == given->offset && (entry->info.commands & command) &&
            accepts(entry, options))
            return true;
    }
    return false;
}

/* Names the value as the user gave it: by its word, if it came from one. */
static nf_code reject_value(nf_error *error, const nf_option *given, const nf_options *options,
                            unsigned command) {
    const char *name = given->info.name;
    if (given->kind == REAL)
        return reject_number(error, name, command, VALUE(const double, options, given));
    if (given->kind == LIST) {
        nf_list list = VALUE(const nf_list, options, given);
        if (!is_readable(list))
            return reject(error, name, command, list.values ? "so long a list" : "NULL");
        size_t stray = first_out_of_range(given, list);
        return stray < list.count ? reject_number(error, name, command, list.values[stray])
                                  : reject(error, name, command, "a list");
    }
    int value = VALUE(const int, options, given);
    EACH_OPTION(entry) {
        if (entry->offset == given->offset && entry->kind != WORDS && is_word(entry, value))
            return reject_text(error, name, command, entry->info.words[value - entry->first_word]);
    }
    return reject_number(error, name, command, value);
}

/* Only a caller who fills the struct in by hand can do that. */
static bool is_given_twice(const nf_option *given, const nf_options *options) {
    for (const nf_option *entry = NF_OPTIONS; entry < given; entry++)
        if (entry->offset != given->offset && is_given(options, entry) &&
            strcmp(entry->info.name, given->info.name) == 0)
            return true;
    return false;
}

/* The tables of options and conflicts know only the options that have names. */
static nf_code check_correlations(nf_run *run, const nf_options *options, unsigned command) {
    const char *obstacle = !(command & (NF_FOR_FIT | NF_FOR_CONTRAST | NF_FOR_DENSITY)) ? "here"
                           : options->intervals == NF_NO_INTERVALS ? "without intervals"
                           : !isnan(options->period)               ? "with a period"
                                                                   : NULL;
    if (!options->correlations || !obstacle)
        return NF_OK;
    return nf_fail_as(run, NF_BAD_OPTION, NF_CAUSE_CONFLICT,
                      "the estimates' correlations cannot be found %s", obstacle);
}

nf_code nf_check_options(nf_run *run, const nf_options *options, unsigned command) {
    NF_TRY(check_correlations(run, options, command));
    EACH_OPTION(entry) {
        if (!is_given(options, entry))
            continue;
        if (is_given_twice(entry, options))
            return nf_fail_as(run, NF_BAD_OPTION, NF_CAUSE_CONFLICT,
                              "%s is given in more than one way", entry->info.name);
        if (is_accepted(entry, options, command))
            continue;
        char choices[CHOICES_BYTES];
        if (list_choices(entry->info.name, command, choices))
            return reject_value(&run->error, entry, options, command);
        return nf_fail_as(run, NF_BAD_OPTION, NF_CAUSE_CONFLICT, "%s (%s) does not apply here",
                          entry->info.name, entry->info.help);
    }
    return NF_OK;
}
