/* What a stream's reports say about a clip. */
#pragma once

#include "effect.h"

#include <regrade.h>

#define SECOND G_GINT64_CONSTANT(1000000000) /* in the nanoseconds that time frames */

typedef struct {
    JsonArray *looks; /* objects with "time", "look" and "confidence", one for each change */
    JsonArray *cuts;  /* seconds */

    Effect effect;

    /* As of the latest prediction, or with none of the first frame. */
    const char *look; /* interned; NULL for enhance */
    RegradeGrade grade;
    RegradeFilters filters;
    const char *backend; /* "cpu" or "cuda"; "-" until the network has run */
} Findings;

Findings *findings_new(void);
void findings_free(Findings *findings);

/* Notes the report on the frame at `time`, which `stream` has just analysed. */
void findings_add(Findings *findings, RegradeTask task, RegradeStream *stream,
                  const RegradeReport *report, gint64 time);

/* As in "nashville (98%), then none (91%) from 12.4 s". */
char *findings_describe_looks(const Findings *findings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)
