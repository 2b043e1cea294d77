/* The table that gives the elements their properties and the command its options.
 *
 * A new setting is a member of RegradeSettings and a row here. Its default is that of the member,
 * in REGRADE_SETTINGS_DEFAULT. */
#include "settings.h"

#define MEMBER(kind, member) REGRADE_TYPE_##kind, offsetof(RegradeConfig, member)
#define ENHANCE (1U << REGRADE_TASK_ENHANCE)
#define UNFILTER (1U << REGRADE_TASK_UNFILTER)
#define BOTH (ENHANCE | UNFILTER)

static const GEnumValue backends[] = {
    {REGRADE_BACKEND_AUTO, "CUDA for CUDA memory and for mode=full, else the CPU", "auto"},
    {REGRADE_BACKEND_CPU, "The CPU", "cpu"},
    {REGRADE_BACKEND_CUDA, "An NVIDIA GPU", "cuda"},
    {0},
};

static const GEnumValue modes[] = {
    {REGRADE_MODE_GRADE, "A thumbnail, from which comes a smoothed grade", "grade"},
    {REGRADE_MODE_FULL, "The whole frame; for the papers' networks only", "full"},
    {0},
};

static const GEnumValue views[] = {
    {REGRADE_VIEW_OUTPUT, "The result", "output"},
    {REGRADE_VIEW_SPLIT, "The input on the left, the result on the right", "split"},
    {REGRADE_VIEW_HEATMAP, "Red where local filters brighten, blue where they darken", "heatmap"},
    {0},
};

static const RegradeProperty properties[] = {
    {"backend", "Back end", "Where the work is done", MEMBER(ENUM, options.backend), BOTH,
     REGRADE_CHANGE_BEFORE_START, .choices = backends},
    {"device", "Device", "The CUDA device to use; -1 follows the pipeline",
     MEMBER(INT, options.device), BOTH, REGRADE_CHANGE_BEFORE_START, -1, G_MAXINT},
    {"model", "Model", "The path of a model file; unset for the built-in model",
     MEMBER(PATH, model), BOTH, REGRADE_CHANGE_LIVE},
    {"mode", "Mode", "What the network runs on", MEMBER(ENUM, settings.mode), BOTH,
     REGRADE_CHANGE_LIVE, .choices = modes},
    {"grade-file", "Grade file", "The path of a saved grade, to apply in place of the network's",
     MEMBER(PATH, grade_file), BOTH, REGRADE_CHANGE_LIVE},
    {"strength", "Strength",
     "How much of the correction to apply; 0 passes frames through untouched",
     MEMBER(DOUBLE, settings.strength), BOTH, REGRADE_CHANGE_EVERY_FRAME, 0, 1},
    {"sensitivity", "Sensitivity",
     "How readily to step in; 0 never does, and 1 always applies its best guess",
     MEMBER(DOUBLE, settings.sensitivity), BOTH, REGRADE_CHANGE_LIVE, 0, 1},
    {"smoothing", "Smoothing",
     "Seconds for the correction to adapt within a scene; 0 treats each frame alone",
     MEMBER(DOUBLE, settings.smoothing), BOTH, REGRADE_CHANGE_LIVE, 0, 3600},
    {"interval", "Interval",
     "Run the network every so many frames, and at cuts; 0 for five times a second",
     MEMBER(UINT, settings.interval), BOTH, REGRADE_CHANGE_LIVE, 0, G_MAXINT},
    {"hold", "Hold", "Keep the present correction, whatever the picture does",
     MEMBER(BOOLEAN, settings.hold), BOTH, REGRADE_CHANGE_EVERY_FRAME},
    {"threads", "Threads",
     "The most threads to use, the streaming thread included; 0 goes by the frame size",
     MEMBER(UINT, settings.threads), BOTH, REGRADE_CHANGE_LIVE, 0, G_MAXINT},
    {"view", "View", "What to show", MEMBER(ENUM, settings.view), BOTH, REGRADE_CHANGE_LIVE,
     .choices = views},

    {"max-gain", "Maximum gain", "How many times brighter the picture may get, on average",
     MEMBER(DOUBLE, settings.max_gain), ENHANCE, REGRADE_CHANGE_LIVE, 1, 64},
    {"denoise", "Denoise", "0 is off, and 1 is what the noise and the brightening call for",
     MEMBER(DOUBLE, settings.denoise), ENHANCE, REGRADE_CHANGE_LIVE, 0, 2},
    {"exposure", "Exposure", "Stops to add to the automatic correction",
     MEMBER(DOUBLE, settings.exposure), ENHANCE, REGRADE_CHANGE_EVERY_FRAME, -3, 3},
    {"shadows", "Shadows", "Deepens the shadows below 0, and lightens them above",
     MEMBER(DOUBLE, settings.shadows), ENHANCE, REGRADE_CHANGE_EVERY_FRAME, -1, 1},
    {"warmth", "Warmth", "Towards blue below 0, and towards amber above",
     MEMBER(DOUBLE, settings.warmth), ENHANCE, REGRADE_CHANGE_EVERY_FRAME, -1, 1},
    {"tint", "Tint", "Towards green below 0, and towards magenta above",
     MEMBER(DOUBLE, settings.tint), ENHANCE, REGRADE_CHANGE_EVERY_FRAME, -1, 1},
    {"saturation", "Saturation", "From grey at -1 to twice the colour at 1",
     MEMBER(DOUBLE, settings.saturation), ENHANCE, REGRADE_CHANGE_EVERY_FRAME, -1, 1},

    {"look", "Look", "The look to undo, in any letter case; auto detects it",
     MEMBER(NAME, settings.look), UNFILTER, REGRADE_CHANGE_LIVE, .unset = "auto"},
    {"look-hint", "Look hint",
     "A look, or none, to assume at the start and after a seek, until the frames say otherwise",
     MEMBER(NAME, settings.look_hint), UNFILTER, REGRADE_CHANGE_LIVE},
    {"tlsc", "TLSC",
     "For the paper's networks: attend to local means, as its authors do, not to the whole frame's",
     MEMBER(BOOLEAN, settings.tlsc), UNFILTER, REGRADE_CHANGE_LIVE},
    {"self-ensemble", "Self-ensemble",
     "For the paper's networks: average over eight turns and mirrorings, at eight times the cost",
     MEMBER(BOOLEAN, settings.self_ensemble), UNFILTER, REGRADE_CHANGE_LIVE},
    {0},
};

const RegradeProperty *regrade_properties(void)
{
    return properties;
}

gboolean rg_settings_check(const RegradeSettings *settings, GError **error)
{
    const RegradeConfig config = {.settings = *settings};

    for (const RegradeProperty *row = properties; row->name; row++) {
        const void *member = G_STRUCT_MEMBER_P(&config, row->offset);
        bool fine = true;

        if (row->type == REGRADE_TYPE_DOUBLE) {
            /* The tops of these two ranges are only for front ends. */
            const bool endless =
                member == &config.settings.smoothing || member == &config.settings.max_gain;
            fine = *(const double *)member >= row->minimum &&
                   (endless || *(const double *)member <= row->maximum);
        } else if (row->type == REGRADE_TYPE_ENUM) {
            const GEnumValue *choice = row->choices;
            while (choice->value_nick && choice->value != *(const int *)member)
                choice++;
            fine = choice->value_nick != NULL;
        }
        if (!fine) {
            g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_INVALID,
                        "The setting %s is out of range", row->name);
            return FALSE;
        }
    }
    return TRUE;
}

gboolean regrade_config_needs_model(const RegradeConfig *config)
{
    return !config->grade_file || config->model || config->settings.look ||
           config->settings.look_hint || config->settings.mode != REGRADE_MODE_GRADE;
}
