#!/usr/bin/env bash
# Runs examples/live on a real clip that has been dimmed.
#
#   examples.sh EXAMPLES [RTSP_SERVER]
set -uo pipefail
examples=$1 server=${2:-}
clip=/usr/share/forensics-samples/original-files/movie1/VID_20191220_170832.mp4
if [[ ! -f $clip ]] || ! command -v ffmpeg >/dev/null; then
  echo 'ok 1 /live-examples # SKIP they need ffmpeg and forensics-samples-files' && echo 1..1 && exit
fi
work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null; rm -rf "$work"' EXIT
ffmpeg -v error -i $clip -an -frames:v 30 -vf scale=320:180,colorlevels=romax=0.35:gomax=0.35:bomax=0.35 \
  -pix_fmt yuv420p "$work/dim.mp4"

export SINK="videoconvert ! video/x-raw,format=GRAY8 ! filesink location=$work/out"
count=0

# check NAME COMMAND...: nearly all frames arrive, and the last is much brighter than the clip's 35 or so.
check() {
  local name=$1 mean
  shift
  rm -f "$work/out"
  timeout 120 "$@" >&2 && (($(stat -c %s "$work/out") >= 25 * 320 * 180)) &&
    mean=$(tail -c $((320 * 180)) "$work/out" | od -An -v -tu1 -w1 | awk '{ s += $1 } END { print int(s / NR) }') &&
    ((mean > 65)) || printf 'not '
  echo "ok $((++count)) /live-examples/$name"
}

check playbin "$examples/play.sh" "file://$work/dim.mp4"
if [[ $server ]]; then
  "$server" "( filesrc location=$work/dim.mp4 ! qtdemux ! h264parse ! rtph264pay name=pay0 config-interval=-1 )" >"$work/url" &
  for _ in {1..300}; do [[ -s $work/url ]] || sleep 0.1; done
  check rtsp "$examples/rtsp.sh" "$(<"$work/url")"
else
  echo "ok $((++count)) /live-examples/rtsp # SKIP there is no gst-rtsp-server"
fi
echo "1..$count"
