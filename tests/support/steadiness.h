/* Scripted events over a still picture, and how far each moves what it should leave alone. */
#pragma once

#include "engine/regrade.h"
#include "scene.h"

/* A stream on the CPU that takes pictures at a steady rate. */
typedef struct {
    RegradeStream *stream;
    RegradeReport report; /* of the last frame */
    int rate, frames;
} Player;

Player player_new(RegradeModel *model, const RegradeSettings *settings, int rate);
void player_clear(Player *player);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Player, player_clear)

/* Shows a picture for this long, or for one frame at least, and returns the last result. */
Picture *play(Player *player, const Picture *picture, double seconds);

typedef struct {
    RegradeModel *model;
    RegradeSettings settings;
    const Picture *still; /* something that the model changes */
    const Picture *other; /* another such scene */
    const Picture
        *good; /* what `still` should become, if the other scene can tell of that; or NULL */
} Stage;

typedef struct {
    const char *name;
    double (*measure)(const Stage *stage); /* in levels */
    double limit;
} Fault;

/* Ends with a NULL name. */
extern const Fault faults[];
