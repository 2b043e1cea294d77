/* What an element's messages say about a clip. */
#pragma once

#include "report.h"

#include <gst/gst.h>
#include <regrade.h>

typedef struct {
    JsonArray *looks;   /* objects with "time", "look" and "confidence", one for each change */
    JsonArray *cuts;    /* seconds */
    RegradeGrade grade; /* the latest */
    RegradeFilters filters;
    const char *backend; /* "cpu" or "cuda"; "-" until the network has run */
} Findings;

Findings *findings_new(void);
void findings_free(Findings *findings);
void findings_add(Findings *findings, const GstStructure *message);

/* As in "nashville (98%), then none (91%) from 12.4 s". */
char *findings_describe_looks(const Findings *findings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)
