#!/usr/bin/env bash
# A benchmark: puts real clips through both commands, checks that they come out whole, and compares
# the CPU time with that of ffmpeg making the same transcode with no filter.
#
#   meson devenv -C build -w . tests/programs/clips.sh CLIP...
# shellcheck source=tests/programs/media.sh
source "$(dirname "$0")/media.sh"

cpu_seconds() {
  local TIMEFORMAT='%U %S'
  { time "$@" >/dev/null; } 2>&1 | awk 'END { print $1 + $2 }'
}

through_both() {
  local in=$1 extension=${1##*.} plain task spent row
  [[ $extension =~ ^(mp4|mov|mkv)$ ]] || extension=mp4
  if [[ $(probe "$in" V:0 stream=color_transfer) =~ smpte2084|arib-std-b67 ]]; then
    fails HDR regrade enhance "$in" "out.$extension"
    fails HDR regrade unfilter "$in" "out.$extension"
    return
  fi
  plain=$(cpu_seconds ff -i "$in" -c:v libx264 -crf 16 -fps_mode passthrough -c:a copy "plain.$extension")
  row="# ffmpeg $plain s"
  for task in enhance unfilter; do
    spent=$(cpu_seconds regrade "$task" --encoder libx264 "$in" "$task.$extension")
    intact "$in" "$task.$extension"
    row+=", $task $spent s ($(awk "BEGIN { printf \"%.2f\", $spent / $plain }") times)"
  done
  echo "$row"
}

for clip; do
  check "$(basename "$clip")" through_both "$(realpath "$clip")"
done
finish
