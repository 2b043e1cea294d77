#!/bin/sh
# A network camera's H.264, enhanced, in a window.
#
#   rtsp.sh rtsp://CAMERA/PATH
#
# SINK replaces the window with another piece of pipeline.
set -euf
# shellcheck disable=SC2086 # a list of words
exec gst-launch-1.0 -q rtspsrc "location=${1:?usage: rtsp.sh rtsp://CAMERA/PATH}" latency=100 ! \
  rtph264depay ! h264parse ! decodebin ! lpfenhance ! videoconvert ! ${SINK:-autovideosink}
