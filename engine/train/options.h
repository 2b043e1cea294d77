/* regrade-train's command line. */
#pragma once

#include "optimise/optimiser.h"

typedef struct {
    const RgArchitecture *architecture;
    char *photos, *pairs, *as_is, *masks, *looks, *output;
    GStrv from;
    char *members[2]; /* the ensemble's CAIR-S and CAIR-M */
    GStrv without;
    RgLpfDesign design;
    Schedule schedule;
    int batch, crop, seed, threads, stop_after, reports;
    gboolean cuda, global_only, force;
} Options;

/* What is not given comes from the architecture's recipe. The result lives as long as the program.
 */
const Options *options_parse(int argc, char **argv, GError **error);

/* The crop, a changed design and any layers left out, as text for the run's recipe. */
char *options_describe_unusual(const Options *options);
