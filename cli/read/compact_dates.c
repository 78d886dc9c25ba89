#include "read/compact_dates.h"

#include "read/numbers.h"

typedef enum telling_when {
    CELLS_DIFFER,
    YEARS_DIFFER,     /* within a year, these are any small counts */
    LONG_CELLS_DIFFER /* 2019.5 is the middle of a year */
} telling_when;

static const struct {
    const char *format;
    size_t shortest, longest;
    telling_when when;
} FORMATS[] = {{"%Y%m%d", 8, 8, CELLS_DIFFER},       {"%d%m%Y", 8, 8, CELLS_DIFFER},
               {"%m%d%Y", 8, 8, CELLS_DIFFER},       {"%Y%m%d%H", 10, 10, CELLS_DIFFER},
               {"%Y%m%d%H%M", 12, 12, CELLS_DIFFER}, {"%Y%m%d%H%M%S", 14, 14, CELLS_DIFFER},
               {"%Y%m", 6, 6, CELLS_DIFFER},         {"%m%Y", 6, 6, CELLS_DIFFER},
               {"%m.%Y", 6, 7, CELLS_DIFFER},        {"%Y.%m", 6, 7, LONG_CELLS_DIFFER},
               {"%Y%q", 5, 5, YEARS_DIFFER},         {"%Y.%q", 6, 6, YEARS_DIFFER},
               {"%G%V", 6, 6, YEARS_DIFFER},         {"%Y%U", 6, 6, YEARS_DIFFER},
               {"%Y%j", 7, 7, YEARS_DIFFER}};
_Static_assert(G_N_ELEMENTS(FORMATS) <= G_N_ELEMENTS(((compact_dates *)0)->firsts),
               "one for each format");

static int year_of(tick ticks) {
    return date_of_day((int64_t)((ticks - ticks_past(ticks, TICKS_PER_DAY)) / TICKS_PER_DAY)).year;
}

void try_compact_dates(compact_dates *seen, span text) {
    size_t length = span_length(text);
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        unsigned bit = 1U << i;
        moment when;
        if (seen->refuted & bit || length < FORMATS[i].shortest || length > FORMATS[i].longest ||
            !read_moment(text, FORMATS[i].format, &when) || !is_usual_year(year_of(when.ticks))) {
            seen->refuted |= bit;
            continue;
        }
        if (FORMATS[i].when == LONG_CELLS_DIFFER && length < FORMATS[i].longest)
            continue;
        tick place = when.ticks;
        if (FORMATS[i].when == YEARS_DIFFER)
            read_whole_number((span){text.start, text.start + 4}, &place);
        if (!(seen->begun & bit))
            seen->firsts[i] = place;
        seen->begun |= bit;
        seen->telling |= place != seen->firsts[i] ? bit : 0;
    }
}

bool compact_dates_are_open(const compact_dates *seen) {
    return seen->begun & ~seen->refuted && !(seen->telling & ~seen->refuted);
}

const char *compact_formats(const compact_dates *seen) {
    GString *offer = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++)
        if ((seen->telling & ~seen->refuted) >> i & 1)
            g_string_append_printf(offer, "%s'%s'", offer->len ? " or " : "", FORMATS[i].format);
    return offer->len ? offer->str : NULL;
}
