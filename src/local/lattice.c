/* Lays out the lattice. */
#include "local/lattice.h"

#include <math.h>
#include <string.h>

#include "local/boxes.h"

enum {
    MOST_CELLS = 16384,      /* more would not stay in the cache */
    LEAST_ROWS_PER_CELL = 3, /* fewer are as quick to sort */
    CELLS_PER_BOX = 5        /* at least, so that their powers suffice */
};

/* In steps: with more doubt about an edge, too many rows would be counted one by one. */
static const double MOST_DOUBT = 1e-7;

/* In steps, with the rounding of a row's place. */
static double doubt_about_edges(const nf_local_job *job, double step, double radius) {
    const double *at = job->at;
    double uneven = 0, size = fmax(fabs(at[0]), fabs(at[job->targets - 1])) + radius + step;
    for (size_t k = 1; k < job->targets; k++)
        uneven = NF_MAX(uneven, fabs(at[k] - at[0] - (double)k * step));
    return (uneven + 16 * DBL_EPSILON * size) / step;
}

/* `widest` is a cell's, in steps. Upper edges that all but meet the lower ones are taken to. */
static void cut_steps(nf_lattice *lattice, double across, double widest, double doubt) {
    nf_steps *steps = &lattice->steps;
    double apart = fabs(across - round(across));
    if (apart < sqrt(doubt))
        across = round(across), doubt += apart;
    lattice->steps_across = (int64_t)across;
    steps->upper = across - floor(across);
    steps->first_cells = ceil(steps->upper / widest);
    steps->cells = steps->first_cells + ceil((1 - steps->upper) / widest);
    steps->slope[0] = steps->upper > 0 ? steps->first_cells / steps->upper : 0;
    steps->slope[1] = (steps->cells - steps->first_cells) / (1 - steps->upper);
    steps->doubt = doubt * fmax(steps->slope[0], steps->slope[1]);
}

/* Of the start of a cell. */
static double place_of(const nf_steps *steps, size_t cell) {
    size_t step = cell / (size_t)steps->cells;
    double past = (double)(cell % (size_t)steps->cells) - steps->first_cells;
    return (double)step + steps->upper + past / steps->slope[past >= 0];
}

/* By the binomial theorem, for a cell whose centre is so many bandwidths from its box's. The powers
 * that it lacks are at most ¼ of its sixth, and Cramér's inequality bounds what they would add. */
static void relate_cell(double centre, double width, int degree, double *to_box) {
    double of_centre[NF_BOX_TERMS + 1] = {1}, of_power = 1;
    for (int i = 1; i <= NF_BOX_TERMS; i++)
        of_centre[i] = of_centre[i - 1] * -centre / i;
    memset(to_box, 0, (size_t)NF_LATTICE_POWERS * NF_BOX_STRIDE * sizeof *to_box);
    for (int j = 0; j < NF_LATTICE_POWERS; j++) {
        for (int i = j; i <= NF_BOX_TERMS; i++)
            to_box[j * NF_BOX_STRIDE + i] = of_power * of_centre[i - j];
        of_power *= -width / (j + 1);
    }
    double error = of_power / 4 * 1.09 * sqrt(nf_factorial(NF_LATTICE_POWERS));
    for (int k = 1; k <= 2 * degree; k++)
        error *= (sqrt(NF_LATTICE_POWERS + k) + 1) / NF_GAUSSIAN_UNIT;
    to_box[(NF_LATTICE_POWERS - 2) * NF_BOX_STRIDE + NF_BOX_ERROR] = error;
}

static nf_code lay_pattern(nf_run *run, nf_lattice *lattice, double bandwidths_per_step) {
    const nf_steps *steps = &lattice->steps;
    size_t cells = lattice->pattern_cells, length = (size_t)NF_LATTICE_POWERS * NF_BOX_STRIDE;
    double widest = nf_box_width(lattice->job.degree) / bandwidths_per_step, *to_box;
    nf_box_of_cells *pattern;
    NF_NEW(run, pattern, cells);
    NF_NEW(run, to_box, cells * length);
    for (size_t begin = 0, end; begin < cells; begin = end) {
        double first = place_of(steps, begin);
        for (end = begin + 1; end < cells && place_of(steps, end + 1) - first <= widest;)
            end++;
        double last = place_of(steps, end);
        pattern[lattice->pattern_boxes++] = (nf_box_of_cells){begin, end, first, last};
        for (size_t cell = begin; cell < end; cell++) {
            double from = place_of(steps, cell), to = place_of(steps, cell + 1);
            relate_cell((from - first + (to - last)) / 2 * bandwidths_per_step,
                        (to - from) * bandwidths_per_step, lattice->job.degree,
                        to_box + cell * length);
        }
    }
    lattice->pattern = pattern, lattice->to_box = to_box;
    return NF_OK;
}

nf_code nf_lattice_lay_out(nf_run *run, const nf_local_job *job, double least, double greatest,
                           size_t rows, nf_lattice *lattice) {
    *lattice = (nf_lattice){.job = *job};
    if (job->window.kernel != NF_GAUSSIAN || job->window.bandwidths || !job->targets ||
        job->degree > NF_MOST_BOX_DEGREE)
        return NF_OK;
    const double *at = job->at, bandwidth = job->window.bandwidth, targets = (double)job->targets;
    double radius = lattice->radius = nf_routines_for(run)->radius(NF_GAUSSIAN, 0, bandwidth);
    double step = job->targets > 1 ? (at[job->targets - 1] - at[0]) / (targets - 1) : bandwidth;
    double doubt = doubt_about_edges(job, step, radius), across = 2 * radius / step;
    double box_steps = nf_box_width(job->degree) * bandwidth / step;
    if (!(doubt < MOST_DOUBT && isnormal(1 / step)))
        return NF_OK;
    cut_steps(lattice, across, box_steps / CELLS_PER_BOX, doubt);
    /* A step to spare at each end takes the rows that are in no window. */
    double first = fmax(floor((least - (at[0] - radius)) / step) - 1, -1);
    double last = fmin(floor((greatest - (at[0] - radius)) / step) + 1, ceil(targets + across));
    double pattern_steps = fmax(1, fmin(floor(box_steps), last - first + 1));
    double patterns = ceil((last - first + 2) / pattern_steps);
    nf_steps *steps = &lattice->steps;
    double cells = patterns * pattern_steps * steps->cells;
    if (!(first < last && cells < MOST_CELLS && LEAST_ROWS_PER_CELL * cells < (double)rows))
        return NF_OK;
    lattice->first_step = (int64_t)first;
    steps->origin = at[0] - radius + first * step, steps->scale = 1 / step;
    steps->least = place_of(steps, 1) / 2, steps->greatest = last - first + steps->least;
    lattice->pattern_steps = (size_t)pattern_steps;
    lattice->pattern_cells = (size_t)(pattern_steps * steps->cells);
    NF_TRY(lay_pattern(run, lattice, step / bandwidth));
    lattice->cells = (size_t)cells, lattice->boxes = (size_t)patterns * lattice->pattern_boxes;
    return NF_OK;
}

static size_t among_targets(const nf_lattice *lattice, int64_t step) {
    return (size_t)NF_MAX(0, NF_MIN(step, (int64_t)lattice->job.targets));
}

nf_range nf_windows_of_cell(const nf_lattice *lattice, size_t cell) {
    uint32_t cells = (uint32_t)lattice->steps.cells;
    int64_t step = lattice->first_step + (uint32_t)cell / cells;
    bool past_upper = (uint32_t)cell % cells >= lattice->steps.first_cells;
    return (nf_range){among_targets(lattice, step - lattice->steps_across + past_upper),
                      among_targets(lattice, step + 1)};
}

nf_range nf_windows_of_row(const nf_lattice *lattice, size_t cell, double x) {
    const double *at = lattice->job.at;
    nf_range near = nf_windows_of_cell(lattice, cell);
    size_t begin = near.begin - (near.begin > 0), end = near.end - (near.end > 0);
    while (begin < lattice->job.targets && x - at[begin] > lattice->radius)
        begin++;
    while (end < lattice->job.targets && at[end] - x <= lattice->radius)
        end++;
    return (nf_range){begin, end};
}
