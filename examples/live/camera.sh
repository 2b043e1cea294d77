#!/bin/sh
# A webcam, enhanced, in a window or as a virtual camera for video calls.
#
#   camera.sh yuy2|mjpeg [CAMERA [V4L2LOOPBACK_DEVICE]]
#
# SOURCE and SINK replace the two ends with other pieces of pipeline.
set -euf
source=${SOURCE:-v4l2src device=${2:-/dev/video0}}
if [ $# -ge 3 ]; then
  sink="videoconvert ! video/x-raw,format=YUY2 ! ${SINK:-identity drop-allocation=true ! v4l2sink device=$3}"
else
  sink="videoconvert ! ${SINK:-autovideosink}"
fi

case ${1:-} in
yuy2) decode='video/x-raw,format=YUY2' ;;
mjpeg) decode='image/jpeg ! jpegdec' ;;
*) sed -n '2,6s/^# \?//p' "$0" && exit 2 ;;
esac
# shellcheck disable=SC2086 # these are lists of words
exec gst-launch-1.0 -q $source ! $decode ! lpfenhance ! $sink
