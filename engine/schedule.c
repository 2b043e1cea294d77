#include "schedule.h"

#define PREDICTION_SECONDS 0.2         /* between predictions: half of the default smoothing */
#define HURRIED_SECONDS 0.06           /* likewise, while the analysis asks for more */
#define USUAL_FRAME_SECONDS (1.0 / 30) /* for frames with no timestamps */
#define LONGEST_FRAME_SECONDS 1.0      /* a longer gap is a jump in the timestamps */
#define ROUNDING_SECONDS 0.002         /* containers round timestamps to a millisecond */

#define EAGERNESS_SCALE 3.0 /* log odds for each unit of the sensitivity's logit */
#define MOST_EAGERNESS 1e3  /* more than any prediction's log odds */

static double eagerness(double sensitivity)
{
    return CLAMP(EAGERNESS_SCALE * log(sensitivity / (1 - sensitivity)), -MOST_EAGERNESS,
                 MOST_EAGERNESS);
}

RgControls rg_controls_from(const RegradeSettings *settings)
{
    return (RgControls){(float)settings->exposure, (float)settings->shadows,
                        (float)settings->warmth, (float)settings->tint,
                        (float)settings->saturation};
}

static double elapsed_seconds(const RgSchedule *schedule, gint64 time)
{
    if (!schedule->started || time == REGRADE_TIME_NONE ||
        schedule->last_time == REGRADE_TIME_NONE || time == schedule->last_time)
        return USUAL_FRAME_SECONDS;
    return MIN(fabs((double)time - (double)schedule->last_time) / 1e9, LONGEST_FRAME_SECONDS);
}

RgFrameParams rg_schedule_params(const RgSchedule *schedule, const RegradeSettings *settings,
                                 bool adapts, gint64 time)
{
    const double elapsed = elapsed_seconds(schedule, time),
                 since = schedule->since_prediction + elapsed;
    const double period = settings->smoothing == 0 ? 0
                          : schedule->hurry        ? HURRIED_SECONDS
                                                   : PREDICTION_SECONDS;
    const bool on_time = settings->interval
                             ? schedule->frames_since_prediction + 1 >= settings->interval
                             : since + ROUNDING_SECONDS >= period;
    const bool due = !schedule->started || (adapts && (on_time || schedule->insist));

    return (RgFrameParams){
        .elapsed = (float)elapsed,
        .since_prediction = (float)since,
        .smoothing = (float)MAX(settings->smoothing, 1e-6),
        .max_gain = (float)settings->max_gain,
        .eagerness = (float)eagerness(settings->sensitivity),
        .controls = rg_controls_from(settings),
        .first = !schedule->started || (due && settings->smoothing == 0),
        .due = due,
        .insist = schedule->insist,
        .hold = settings->hold,
    };
}

void rg_schedule_advance(RgSchedule *schedule, const RgFrameParams *params, const RgStatus *status,
                         gint64 time)
{
    const bool ran = status->predicts;

    schedule->started = true;
    schedule->insist &= !ran;
    schedule->hurry = status->hurry;
    schedule->last_time = time;
    schedule->since_prediction = ran ? 0 : params->since_prediction;
    schedule->frames_since_prediction = ran ? 0 : schedule->frames_since_prediction + 1;
}
