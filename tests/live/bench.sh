#!/usr/bin/env bash
# regrade-camera's delay, and its CPU time with and without a viewer. Run it inside `meson devenv`.
# shellcheck source=tests/live/pipewire.sh
source "$(dirname "$0")/pipewire.sh"
has_pipewire || { echo 'This needs PipeWire, WirePlumber, ffmpeg and forensics-samples-files' >&2 && exit 1; }
set -e
cd "$scratch"
start_pipewire
trap 'stop_all; rm -rf "$scratch"' EXIT

# delay NODE: the median and the 95th percentile, in ms, from the camera's sending of a frame to the
# viewer's getting it. No frame is sent until the one before has arrived, so the two logs pair up.
delay() {
  local frame seen
  view call "$1"
  eventually camera_is webcam "on $mode"
  for ((frame = 0; frame < 210; frame++)); do
    seen=$(wc -l <call.log)
    kill -USR1 "${pid[webcam]}"
    sleep 0.03
    eventually has_lines $((seen + 1)) call.log
  done
  stop call
  { awk '/^sent/ { print $2, "sent" }' webcam.log | tail -n 200 && cat call.log; } | sort -n |
    awk '$2 == "sent" { sent = $1; next } sent { print ($1 - sent) / 1000; sent = 0 }' | sort -n |
    awk '{ ms[NR] = $1 } END { printf "%.1f | %.1f", ms[int(NR / 2)], ms[int(NR * 0.95)] }' >delay
}

cpu_ns() {
  awk '{ ns += $1 } END { printf "%.0f", ns }' /proc/"${pid[regrade]}"/task/*/schedstat
}

# Milliseconds of CPU time a second, on all threads.
cpu() {
  local before
  before=$(cpu_ns)
  sleep 5
  awk "BEGIN { printf \"%.2f\", ($(cpu_ns) - $before) / 5e6 }"
}

printf '\n| Camera | Delay, median ms | 95th percentile | CPU ms a second, watched | Unwatched |\n|---|---|---|---|---|\n'
for mode in yuy2-1280x720-30 yuy2-1920x1080-30 mjpeg-1280x720-30 mjpeg-1920x1080-30; do
  frames $mode colorlevels=romax=0.35:gomax=0.35:bomax=0.35 30
  plug webcam stepped $mode
  if [[ $mode == yuy2-1920* ]]; then
    delay webcam
    echo "| $mode, without regrade-camera | $(<delay) | | |"
    eventually camera_is webcam off
  fi
  offer "$@"
  delay regrade
  stop regrade && stop webcam

  plug webcam timed $mode
  offer "$@"
  view call
  gets_frames call 30
  watched=$(cpu)
  stop call
  says 'Nobody is watching'
  sleep 1
  echo "| $mode | $(<delay) | $watched | $(cpu) |"
  stop regrade && stop webcam
done
