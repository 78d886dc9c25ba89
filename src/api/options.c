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

bool nf_option_is_given(const nf_options *options, const char *name, size_t length) {
    EACH_OPTION(entry) {
        if (is_named(entry->info.name, name, length) && is_given(options, entry))
            return true;
    }
    return false;
}

static int word_count(const nf_option *entry) {
    int count = 0;
    while (entry->info.words && entry->info.words[count])
        count++;
    return count;
}

/* Says what all the forms of the option accept. */
static nf_code reject(nf_error *error, const char *name, const char *given) {
    const char *numbers = NULL;
    const nf_option *previous = NULL;
    char words[160] = "";
    size_t length = 0;
    EACH_OPTION(entry) {
        if (strcmp(entry->info.name, name) != 0 || (previous && previous->offset == entry->offset))
            continue;
        previous = entry;
        if (entry->range && !numbers)
            numbers = entry->range->description;
        int listed = entry->range && entry->range->hides_words ? 0 : word_count(entry);
        for (int i = 0; i < listed; i++)
            if (length < sizeof words)
                length += (size_t)snprintf(words + length, sizeof words - length, "%s%s",
                                           length ? ", " : "", entry->info.words[i]);
    }
    if (!numbers && !length)
        nf_explain(error, 0, "there is no option called \"%.60s\"", name);
    else
        nf_explain(error, 0, "%s must be %s%s%s%s, not %.60s", name, numbers ? numbers : "",
                   numbers && length ? " or " : "", strchr(words, ',') ? "one of " : "", words,
                   given);
    return NF_BAD_OPTION;
}

static nf_code reject_number(nf_error *error, const char *name, double given) {
    char text[32];
    (void)snprintf(text, sizeof text, "%.15g", given);
    return reject(error, name, text);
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
    char quoted[60];
    (void)snprintf(quoted, sizeof quoted, "\"%.56s\"", text);
    return reject(error, name, quoted);
}

nf_code nf_set_numbers(nf_options *options, const char *name, const double *values, size_t count,
                       nf_error *error) {
    EACH_OPTION(entry) {
        if (strcmp(entry->info.name, name) != 0 || !entry->range ||
            (entry->kind == LIST ? count == 0 : count != 1))
            continue;
        /* Lists are checked when they are used. */
        if (entry->kind != LIST && !in_range(entry, values[0]))
            return reject_number(error, name, values[0]);
        unset_every_form(options, name);
        if (entry->kind == LIST)
            VALUE(nf_list, options, entry) = (nf_list){values, count};
        else if (entry->kind == REAL)
            VALUE(double, options, entry) = values[0];
        else
            VALUE(int, options, entry) = (int)values[0];
        return NF_OK;
    }
    return count == 1 ? reject_number(error, name, values[0])
                      : reject(error, name, count ? "a list" : "an empty list");
}

static nf_code check_value(nf_error *error, const nf_options *options, const nf_option *entry) {
    const char *name = entry->info.name;
    if (entry->kind == REAL) {
        double value = VALUE(const double, options, entry);
        return in_range(entry, value) ? NF_OK : reject_number(error, name, value);
    }
    if (entry->kind == LIST) {
        nf_list list = VALUE(const nf_list, options, entry);
        if (!list.values || list.count > NF_MAX_ROWS)
            return reject(error, name, list.values ? "so long a list" : "NULL");
        for (size_t i = 0; i < list.count; i++)
            if (!in_range(entry, list.values[i]))
                return reject_number(error, name, list.values[i]);
        return NF_OK;
    }
    int value = VALUE(const int, options, entry);
    int choices = entry->kind == WORDS ? (1 << word_count(entry)) / 2 : word_count(entry);
    bool is_word = value >= entry->first_word && value < entry->first_word + choices;
    return is_word || (entry->range && in_range(entry, value)) ? NF_OK
                                                               : reject_number(error, name, value);
}

/* Another name may stand for the same field in this command. */
static bool applies(const nf_option *given, unsigned command) {
    EACH_OPTION(entry) {
        if (entry->offset == given->offset && (entry->info.commands & command))
            return true;
    }
    return false;
}

nf_code nf_check_options(nf_run *run, const nf_options *options, unsigned command) {
    EACH_OPTION(entry) {
        if (!is_given(options, entry))
            continue;
        if (!applies(entry, command))
            return nf_fail(run, NF_BAD_OPTION, "%s (%s) does not apply here", entry->info.name,
                           entry->info.help);
        if (entry->info.commands & command)
            NF_TRY(check_value(&run->error, options, entry));
    }
    return NF_OK;
}
