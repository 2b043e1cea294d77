#include "schedule.h"

#define NETWORK_SECONDS 0.2
#define HURRIED_SECONDS 0.06
#define USUAL_FRAME_SECONDS (1.0 / 30)
#define LONGEST_FRAME_SECONDS                                                                      \
    1.0                        /* a longer gap is a jump in the timestamps, and counts as this     \
                                */
#define ROUNDING_SECONDS 0.002 /* containers round timestamps to a millisecond */

static double elapsed_seconds(const RgSchedule *schedule, gint64 time)
{
    if (!schedule->started || time == REGRADE_TIME_NONE ||
        schedule->last_time == REGRADE_TIME_NONE || time == schedule->last_time)
        return USUAL_FRAME_SECONDS;
    return MIN(fabs((double)time - (double)schedule->last_time) / 1e9, LONGEST_FRAME_SECONDS);
}

RgCues rg_schedule_cues(const RgSchedule *schedule, const RegradeSettings *settings, gint64 time)
{
    const double elapsed = elapsed_seconds(schedule, time),
                 since = schedule->since_network + elapsed;
    const double period = settings->smoothing == 0 ? 0
                          : schedule->hurry        ? HURRIED_SECONDS
                                                   : NETWORK_SECONDS;
    const bool on_time = settings->interval
                             ? schedule->frames_since_network + 1 >= settings->interval
                             : since + ROUNDING_SECONDS >= period;
    /* A named look needs no guessing, and so no network after the first frame. */
    const bool adapts = !settings->hold && !settings->look;
    const bool due = !schedule->started || (adapts && (on_time || schedule->insist));

    return (RgCues){
        .elapsed = (float)elapsed,
        .since_network = (float)since,
        .smoothing = (float)MAX(settings->smoothing, 1e-6),
        .first = !schedule->started || (due && settings->smoothing == 0),
        .due = due,
        .insist = schedule->insist,
        .hold = settings->hold,
    };
}

void rg_schedule_advance(RgSchedule *schedule, const RgCues *cues, const RgStatus *status,
                         gint64 time)
{
    const bool ran = status->needs_network;

    schedule->started = true;
    schedule->insist &= !ran;
    schedule->hurry = status->hurry;
    schedule->last_time = time;
    schedule->since_network = ran ? 0 : cues->since_network;
    schedule->frames_since_network = ran ? 0 : schedule->frames_since_network + 1;
}
