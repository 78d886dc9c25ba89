#define _GNU_SOURCE
#include "request.h"

#include <getopt.h>
#include <stdint.h>
#include <unistd.h>

#include "help.h"
#include "read/date_format.h"
#include "read/dates.h"
#include "write/destination.h"
#include "write/endings.h"

/* getopt_long gives OWN_CODES + an option_id, or LIBRARY_CODES + an index for nf_option_at. */
enum { OWN_CODES = 256, LIBRARY_CODES = OWN_CODES + OPTION_COUNT };

const char *setting_of(const request *asked, const char *name) {
    for (size_t i = 0; i < asked->setting_count; i++)
        if (same(asked->settings[i].name, name))
            return asked->settings[i].value;
    return NULL;
}

static struct option *long_options_of(const command *chosen) {
    GArray *list = g_array_new(TRUE, FALSE, sizeof(struct option));
    for (int i = 0; i < OPTION_COUNT; i++) {
        const own_option *own = &OWN_OPTIONS[i];
        struct option entry = {own->name, own->argument != NULL, NULL, OWN_CODES + i};
        if (own->commands & chosen->bit)
            g_array_append_val(list, entry);
    }
    const nf_option_info *option;
    for (int i = 0; (option = nf_option_at((size_t)i)); i++) {
        struct option entry = {dashed(option->name),
                               is_switch(option) ? optional_argument : required_argument, NULL,
                               LIBRARY_CODES + i};
        bool listed = false;
        for (size_t j = 0; j < list->len; j++)
            listed |= same(g_array_index(list, struct option, j).name, entry.name);
        if (!listed && option->commands & chosen->bit)
            g_array_append_val(list, entry);
    }
    return g_array_steal(list, NULL);
}

/* The last of several values counts. */
static void add_setting(request *asked, const char *name, const char *value) {
    for (size_t i = 0; i < asked->setting_count; i++) {
        if (same(asked->settings[i].name, name)) {
            asked->settings[i].value = value;
            return;
        }
    }
    RESIZE(asked->settings, asked->setting_count + 1);
    asked->settings[asked->setting_count++] = (setting){name, value};
}

static void take_own_option(request *asked, int code) {
    for (int i = 0; i < OPTION_COUNT; i++) {
        if (code != OWN_CODES + i && code != OWN_OPTIONS[i].letter)
            continue;
        if (!(OWN_OPTIONS[i].commands & asked->command->bit))
            stop(BAD_USAGE, "%s has no option -%c", asked->command->name, code);
        if (i < OPTION_APPEND && asked->given[i])
            stop(BAD_USAGE, "--%s is given twice; join several columns with commas",
                 OWN_OPTIONS[i].name);
        if (i == OPTION_MISSING)
            g_ptr_array_add(asked->missing, optarg);
        asked->given[i] = OWN_OPTIONS[i].argument ? optarg : "";
    }
}

static void take_options(request *asked, int count, char **arguments) {
    const struct option *list = long_options_of(asked->command);
    for (int code; (code = getopt_long(count, arguments, ":x:y:o:qh", list, NULL)) != -1;) {
        const char *word = arguments[optind - 1];
        if (code == ':')
            stop(BAD_USAGE, "%s needs a value", word);
        if (code == '?')
            stop(BAD_USAGE, "%s has no option %s; see nearfit %s --help", asked->command->name,
                 optopt && optopt < OWN_CODES ? formatted("-%c", optopt) : word,
                 asked->command->name);
        if (code < LIBRARY_CODES) {
            take_own_option(asked, code);
            continue;
        }
        if (!optarg && optind < count &&
            is_one_of(span_of(arguments[optind]), (const char *const[]){"true", "false", NULL}))
            optarg = arguments[optind++];
        add_setting(asked, nf_option_at((size_t)(code - LIBRARY_CODES))->name,
                    optarg ? optarg : "true");
    }
    g_ptr_array_add(asked->missing, NULL);
    asked->paths = (const char *const *)arguments + optind;
    asked->path_count = (size_t)(count - optind);
}

/* The place of the option's value among its words, counted from 1; 0 if it is not given. */
static int choice_of(const request *asked, option_id id) {
    const char *value = asked->given[id], *words = OWN_OPTIONS[id].argument;
    for (int place = 1; value && *words; place++) {
        span word = {words, words + strcspn(words, "|")};
        if (is_one_of(word, (const char *const[]){value, NULL}))
            return place;
        words = word.end + (*word.end == '|');
    }
    if (value)
        stop(BAD_USAGE, "--%s must be one of %s, not \"%s\"", OWN_OPTIONS[id].name,
             OWN_OPTIONS[id].argument, value);
    return 0;
}

static char separator_of(const char *value) {
    static const struct {
        const char *name;
        char character;
    } NAMES[] = {{"comma", ','}, {"semicolon", ';'}, {"tab", '\t'}, {"\\t", '\t'}, {"space", ' '}};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        if (same(value, NAMES[i].name))
            return NAMES[i].character;
    if (strlen(value) != 1 || !strchr(",;\t |:~^!/&", *value))
        stop(BAD_USAGE, "--separator must be tab, space or one of , ; | : ~ ^ ! / &, not \"%s\"",
             value);
    return *value;
}

static const char *date_format_from(const char *value) {
    if (value && same(value, SERIAL_DAYS))
        return SERIAL_DAYS;
    if (value && !strchr(value, '%') && !same(value, "none"))
        stop(BAD_USAGE,
             "--date-format must be serial, none or a strptime format, such as %%d/%%m/%%Y");
    if (value && fault_of_date_format(value))
        stop(BAD_USAGE, "--date-format %s: %s", value, fault_of_date_format(value));
    return value;
}

static file_options file_options_of(const request *asked) {
    static const decimal_style STYLES[] = {DECIMAL_UNKNOWN, DECIMAL_POINT, DECIMAL_COMMA};
    const char *const *given = asked->given;
    tick skip = 0;
    if (given[OPTION_SKIP] &&
        (!read_whole_number(span_of(given[OPTION_SKIP]), &skip) || skip < 0 || skip > INT32_MAX))
        stop(BAD_USAGE, "--skip must be a number of lines, not \"%s\"", given[OPTION_SKIP]);
    const char **missing = given[OPTION_MISSING] ? (const char **)asked->missing->pdata : NULL;
    const char *instructions = setting_of(asked, "instructions");
    return (file_options){
        .encoding = given[OPTION_ENCODING],
        .separator = (char)(given[OPTION_SEPARATOR] ? separator_of(given[OPTION_SEPARATOR]) : 0),
        .skip = (size_t)skip,
        .header = (header_choice)choice_of(asked, OPTION_HEADER),
        .no_comments = choice_of(asked, OPTION_COMMENTS) == 2,
        .decimal = STYLES[choice_of(asked, OPTION_DECIMAL)],
        .date_format = date_format_from(given[OPTION_DATE_FORMAT]),
        .missing = missing,
        .codes_are_data = missing && is_one_of(span_of("none"), missing),
        .baseline = instructions && same(instructions, "baseline")};
}

static output_format format_of(const request *asked) {
    const char *path = asked->given[OPTION_OUTPUT];
    check_output_name(path);
    if (asked->given[OPTION_FORMAT])
        return (output_format)(choice_of(asked, OPTION_FORMAT) - 1);
    if (has_ending(path, (const char *const[]){"json", NULL}))
        return FORMAT_JSON;
    if (has_ending(path, (const char *const[]){"tsv", "tab", NULL}))
        return FORMAT_TSV;
    return !path && isatty(STDOUT_FILENO) ? FORMAT_TABLE : FORMAT_CSV;
}

static void check_paths(request *asked) {
    static const char *const STANDARD_INPUT[] = {"-"};
    const char *name = asked->command->name, *plot = asked->given[OPTION_PLOT];
    if (plot && !plot_format_of(plot, &asked->plot_format))
        stop(BAD_USAGE, "--plot must end in .png, .svg or .pdf, unlike \"%s\"", plot);
    if (!(asked->command->bit & FOR_FILES)) {
        if (asked->path_count)
            stop(BAD_USAGE, "%s reads no file, so \"%s\" has no meaning", name, asked->paths[0]);
        return;
    }
    if (asked->path_count == 0) {
        if (isatty(STDIN_FILENO))
            stop(BAD_USAGE, "%s needs a file, or rows on standard input; see nearfit %s --help",
                 name, name);
        asked->paths = STANDARD_INPUT;
        asked->path_count = 1;
    }
    const char *output = asked->given[OPTION_OUTPUT], *at = setting_of(asked, "at");
    for (size_t i = 0; output && i <= asked->path_count; i++) {
        const char *input = i < asked->path_count ? asked->paths[i]
                            : at && *at == '@'    ? at + 1
                                                  : "";
        if (is_same_file(input, output))
            stop(BAD_USAGE, "-o %s would overwrite the input; choose another name", output);
    }
}

static const command *command_named(const char *name) {
    const command *next;
    GString *names = g_string_new(NULL);
    for (size_t i = 0; (next = command_at(i)); i++) {
        if (same(next->name, name))
            return next;
        append_item(names, next->name);
    }
    stop(BAD_USAGE, "there is no command \"%s\"; the commands are %s", name, names->str);
}

request parse_request(int argument_count, char **arguments) {
    if (argument_count < 2)
        stop(BAD_USAGE, "give a command, as in nearfit fit data.csv; see nearfit --help");
    if (same(arguments[1], "--version") || same(arguments[1], "-V"))
        show_version();
    if (is_one_of(span_of(arguments[1]), (const char *const[]){"--help", "-h", "help", NULL}))
        show_help(argument_count > 2 ? command_named(arguments[2]) : NULL);

    request asked = {.command = command_named(arguments[1]), .missing = g_ptr_array_new()};
    /* getopt_long reorders them. */
    char **as_typed = g_memdup2((void *)arguments, ((size_t)argument_count + 1) * sizeof *as_typed);
    take_options(&asked, argument_count - 1, arguments + 1);
    if (asked.given[OPTION_HELP])
        show_help(asked.command);
    asked.files = file_options_of(&asked);
    asked.files.arguments = as_typed;
    asked.format = format_of(&asked);
    check_paths(&asked);
    return asked;
}
