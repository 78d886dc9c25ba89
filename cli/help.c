#include "help.h"

#include "option_table.h"
#include "write/destination.h"

enum { HELP_COLUMN = 28, LINE_WIDTH = 100 };

static _Noreturn void finish_with(const GString *text) {
    write_text(open_destination(NULL), text);
    commit_destinations();
    leave_with(DONE);
}

void show_version(void) {
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "nearfit %s\n", nf_version());
    finish_with(text);
}

/* The bash completion reads these lines: each option starts one, with its words between bars. */
static void add_entry(GString *text, char letter, const char *name, const char *argument,
                      const char *help) {
    const char *usage = !name[1] ? formatted("  -%s", name)
                        : letter ? formatted("  -%c, --%s", letter, name)
                                 : formatted("  --%s", name);
    usage = argument ? formatted("%s %s", usage, argument) : usage;
    bool fits = strlen(usage) + 2 <= HELP_COLUMN;
    if (fits)
        g_string_append_printf(text, "%-*s", HELP_COLUMN, usage);
    else
        g_string_append_printf(text, "%s\n%*s", usage, HELP_COLUMN, "");
    while (strlen(help) > LINE_WIDTH - HELP_COLUMN) {
        size_t length = LINE_WIDTH - HELP_COLUMN;
        while (length > 1 && help[length] != ' ')
            length--;
        g_string_append_printf(text, "%.*s\n%*s", (int)length, help, HELP_COLUMN, "");
        help += length + 1;
    }
    g_string_append_printf(text, "%s\n", help);
}

static void add_own_options(GString *text, const command *chosen, const char *title, int first,
                            int last) {
    for (int i = first; i <= last; i++) {
        const own_option *own = &OWN_OPTIONS[i];
        if (!(own->commands & chosen->bit))
            continue;
        g_string_append(text, title);
        title = "";
        add_entry(text, own->letter, own->name, own->argument, own->help);
    }
}

/* Whether this entry, which has words, is also the one that describes the option's numbers. */
static bool also_takes_numbers(const nf_option_info *option) {
    const nf_option_info *other;
    for (size_t i = 0; (other = nf_option_at(i)); i++)
        if (same(other->name, option->name) && !other->words &&
            other->commands & option->commands & NF_FOR_FIT)
            return false;
    nf_options scratch = nf_default_options();
    return option->commands & NF_FOR_FIT && !is_switch(option) &&
           nf_set_numbers(&scratch, option->name, &(double){1}, 1, NULL) == NF_OK;
}

static const char *argument_of(const nf_option_info *option) {
    if (!option->words)
        return same(option->name, "at") ? "X,...|@FILE" : "N";
    GString *words = g_string_new(also_takes_numbers(option) ? "N" : "");
    for (const char *const *word = option->words; *word; word++)
        g_string_append_printf(words, "%s%s", words->len ? "|" : "", *word);
    return is_switch(option) ? formatted("[%s]", words->str) : words->str;
}

static void add_command_help(GString *text, const command *chosen) {
    bool reads = chosen->bit & FOR_FILES;
    g_string_append_printf(text, "Usage: nearfit %s %s[OPTION]...\n%s.\n", chosen->name,
                           reads ? "[FILE]... " : "", chosen->purpose);
    if (reads)
        g_string_append(text, "Without FILE, or for -, it reads standard input. If x holds dates, "
                              "so do targets,\nand a bandwidth has a unit, as in 90d or 5y.\n");
    g_string_append_printf(text, "\nExamples:\n%s", chosen->examples);
    add_own_options(text, chosen,
                    "\nColumns, by name or number, joined by commas, or FIRST:LAST:\n", OPTION_X,
                    OPTION_BY);
    g_string_append(text, "\nMethod:\n");
    const nf_option_info *option;
    for (size_t i = 0; (option = nf_option_at(i)); i++)
        if (option->commands & chosen->bit)
            add_entry(text, 0, dashed(option->name), argument_of(option), option->help);
    add_own_options(text, chosen, "", OPTION_PER, OPTION_STREAM);
    g_string_append(text, "\nOutput:\n");
    add_own_options(text, chosen, "", OPTION_APPEND, OPTION_APPEND);
    add_own_options(text, chosen, "", OPTION_OUTPUT, OPTION_QUIET);
    add_own_options(text, chosen, "", OPTION_HELP, OPTION_HELP);
    add_own_options(text, chosen, "\nFiles, where a message asks for it:\n", OPTION_SEPARATOR,
                    OPTION_MISSING);
}

static void add_overview(GString *text) {
    g_string_append(text, "Usage: nearfit COMMAND [FILE]... [OPTION]...\n"
                          "Exact local polynomial regression (kernel smoothing, LOESS).\n\n"
                          "Commands:\n");
    const command *next;
    for (size_t i = 0; (next = command_at(i)); i++)
        g_string_append_printf(text, "  %-11s%s\n", next->name, next->purpose);
    g_string_append_printf(text, "\nExamples:\n%s", command_at(0)->examples);
    g_string_append(text, "\nnearfit COMMAND --help lists the options, and nearfit --version shows "
                          "the version.\n");
}

void show_help(const command *chosen) {
    GString *text = g_string_new(NULL);
    if (chosen)
        add_command_help(text, chosen);
    else
        add_overview(text);
    g_string_append(text,
                    "\nThe table goes to standard output, and the summary to standard error.\n"
                    "Exit status: 0 done, 1 bad data or I/O, 2 bad usage.\n");
    finish_with(text);
}
