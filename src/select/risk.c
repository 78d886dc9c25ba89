#include "select/risk.h"

#include "base/dispatch.h"

typedef void finder(const nf_roughness *, const nf_trial_windows *, nf_risks *);
NF_DECLARE_SETS(finder, nf_find_risks);

void nf_find_risks(const nf_run *run, const nf_roughness *model, const nf_trial_windows *windows,
                   nf_risks *risks) {
    NF_CHOOSE(run, nf_find_risks)(model, windows, risks);
}
