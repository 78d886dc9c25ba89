#include "commands.h"

#include "support/memory.h"

#ifdef WITHOUT_PLOTS
#define PLOT(function) NULL
#else
#define PLOT(function) function
#endif

static const command COMMANDS[] = {
    {"fit", NF_FOR_FIT, nf_fit, PLOT(plot_fit), " rows bins ",
     "Fit a curve or a surface, or its derivative, with intervals",
     "  nearfit fit engel.csv -x income -y foodexp --plot engel.png\n"
     "  nearfit fit co2.csv --bandwidth 5y --degree 1 --deriv 1 --per year\n"
     "  nearfit fit d.csv --span 0.3 --degree 2 --at data --intervals none\n"
     "  nearfit fit d.csv --bandwidth 0.5 --kernel gaussian --at=-1,0,2.5\n"
     "  nearfit fit pay.csv -x age -y wage --covariates sex,region --absorb firm --cluster firm\n"
     "  nearfit fit sales.csv -x date -y units --by shop --append -o fitted.csv\n"},
    {"contrast", NF_FOR_CONTRAST, nf_contrast, PLOT(plot_contrast), "",
     "Compare the curves of groups, or a curve with its value at a reference x",
     "  nearfit contrast pay.csv -x age -y wage --by sex --covariates region --plot gap.png\n"
     "  nearfit contrast d.csv -x heat -y deaths --family poisson --reference 20 --measure "
     "ratio\n"},
    {"shape", NF_FOR_SHAPE, nf_shape, PLOT(plot_shape), " curve ",
     "Test whether a curve is flat, linear or monotone, and find its peak",
     "  nearfit shape engel.csv -x income -y foodexp --null linear --plot shape.png\n"
     "  nearfit shape genes.csv -x hour -y gene1:gene20000 -o tests.csv\n"},
    {"density", NF_FOR_DENSITY, nf_density, PLOT(plot_density), "",
     "Estimate the density of x, or its derivative, without bias at a boundary",
     "  nearfit density engel.csv -x income --plot income.png\n"
     "  nearfit density pay.csv -x hours --bounds 0, --by sex --weights weight\n"
     "  nearfit density calls.csv -x time --period 1d --per hour\n"},
    {"bandwidth", NF_FOR_BANDWIDTH, nf_bandwidth, PLOT(plot_bandwidth), " profile ",
     "Select a bandwidth or a span, and show the criterion",
     "  nearfit bandwidth engel.csv --method cv --plot criterion.png\n"
     "  nearfit bandwidth engel.csv --span gcv --table summary\n"},
    {"weights", NF_FOR_WEIGHTS, nf_prediction_weights, PLOT(plot_weights), " weights ",
     "Show the weight that an estimate gives to each row",
     "  nearfit weights engel.csv --at 400,1000 --bandwidth 300 --plot weights.png\n"
     "  nearfit weights engel.csv --at 400 --bandwidth 300 --table weights\n"},
    {"rd", NF_FOR_RD, nf_rd, PLOT(plot_rd), " bins curves density_bins density_curves ",
     "Estimate a regression discontinuity",
     "  nearfit rd votes.csv -x margin -y share --cutoff 0 --plot jump.png\n"
     "  nearfit rd d.csv -x score -y wage --cutoff 60 --treatment admitted --cluster school\n"},
    {"decompose", NF_FOR_DECOMPOSE, nf_decompose, PLOT(plot_decompose), "",
     "Split a series into trend, seasons and remainder",
     "  nearfit decompose co2.csv --period 1y --per year --plot parts.png\n"
     "  nearfit decompose load.csv --period 1d,7d --multiplicative --robust 3\n"},
    {"kernel", NF_FOR_KERNEL, nf_kernel_constants, PLOT(plot_kernel), " equivalent ",
     "Show a kernel's moments, equivalent kernel and constants",
     "  nearfit kernel --kernel tricube --degree 2\n"
     "  nearfit kernel --degree 1 --boundary 0 --plot edge.png\n"},
    {"simulate", NF_FOR_SIMULATE, nf_simulate, PLOT(plot_simulation), "",
     "Measure bias, spread and coverage by Monte Carlo",
     "  nearfit simulate --degree 0,1 --at 0 --bandwidth 0.05,0.1,0.2 --plot bias.png\n"
     "  nearfit simulate --rows 500,2000 --replications 200 --table slopes\n"},
};

const command *command_at(size_t index) {
    return index < G_N_ELEMENTS(COMMANDS) ? &COMMANDS[index] : NULL;
}
