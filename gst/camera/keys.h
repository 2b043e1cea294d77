/* What the keys do to the enhancer. */
#pragma once

#include <glib-object.h>

#define KEYS_HELP "Up/Down: exposure  Left/Right: warmth  0: reset  h: hold  s: split  q: quit"

/* The arrows, beyond the range of bytes. */
enum { KEY_UP = 0x100, KEY_DOWN, KEY_RIGHT, KEY_LEFT };

void keys_press(GObject *enhancer, int key);

/* The settings that keys change, for the status line. */
char *keys_describe(GObject *enhancer);
