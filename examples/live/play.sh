#!/bin/sh
# Plays a file or a stream, with its sound, through playbin's video filter.
#
#   play.sh URI [ELEMENT]
#
# SINK replaces the window with another piece of pipeline, and silences the sound.
set -euf
exec gst-launch-1.0 -q playbin "uri=${1:?usage: play.sh URI [ELEMENT]}" "video-filter=${2:-lpfenhance}" \
  ${SINK:+"video-sink=$SINK" audio-sink=fakesink}
