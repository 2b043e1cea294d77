# A private PipeWire in the working folder, replayed cameras and viewers. It has no D-Bus and sees no
# real device. The helpers are in $REGRADE_LIVE.
# shellcheck shell=bash source=tests/programs/media.sh
source "$(dirname "${BASH_SOURCE[0]}")/../programs/media.sh"

export XDG_RUNTIME_DIR=$scratch XDG_CONFIG_HOME=$scratch XDG_STATE_HOME=$scratch
export DBUS_SESSION_BUS_ADDRESS=disabled: DBUS_SYSTEM_BUS_ADDRESS=disabled:
export GST_PLUGIN_FEATURE_RANK=v4l2deviceprovider:0,libcameraprovider:0
export G_DEBUG=fatal-criticals
unset PIPEWIRE_REMOTE PIPEWIRE_RUNTIME_DIR DISPLAY WAYLAND_DISPLAY

has_pipewire() {
  [[ -x ${REGRADE_LIVE:-}/replay && -f $dog ]] && type pipewire wireplumber pw-cli ffmpeg &>/dev/null &&
    gst-inspect-1.0 pipewiresrc &>/dev/null
}

# skip_without PROGRAM: or without PipeWire.
skip_without() {
  has_pipewire && type "$1" &>/dev/null && return
  printf 'ok 1 # SKIP it needs PipeWire, WirePlumber, %s, ffmpeg and forensics-samples-files\n1..1\n' "$1"
  exit
}

# eventually COMMAND...: waits until it succeeds. Only a failure takes the whole time.
eventually() {
  local deadline=$((SECONDS + 25))
  until "$@" &>/dev/null; do
    ((SECONDS < deadline)) || { echo "Never true: $*" && tail -n 8 ./*.log && return 1; }
    sleep 0.03
  done
}

# start NAME COMMAND...: in the background, with its output in NAME.log and its id in ${pid[NAME]}.
declare -A pid
start() {
  : >"$1.log"
  "${@:2}" &>>"$1.log" </dev/null &
  pid[$1]=$!
}

# stop NAME [SIGNAL]
stop() {
  kill "-${2:-KILL}" "${pid[$1]}"
  wait "${pid[$1]}" 2>/dev/null || true
  unset "pid[$1]"
}

stop_all() {
  kill -KILL "${pid[@]}" 2>/dev/null || true
  wait 2>/dev/null
}

# The session manager only links, and monitors no devices.
start_pipewire() {
  export PIPEWIRE_RUNTIME_DIR=$PWD
  trap stop_all EXIT
  start pipewire pipewire
  eventually pw-cli info 0
  start wireplumber wireplumber -c policy.conf
}

has_node() {
  [[ $(pw-cli list-objects Node) == *"node.name = \"$1\""* ]]
}

# frames MODE FILTER [COUNT]: the clip through an ffmpeg filter, as a mode of the replayed camera.
frames() {
  local format size made=$scratch/frames-$(cksum <<<"$*" | tr ' ' -) codec=(-c:v rawvideo -pix_fmt yuyv422)
  IFS=- read -r format size _ <<<"$1"
  [[ $format == yuy2 ]] || codec=(-c:v mjpeg -pix_fmt yuvj422p -q:v 3)
  if [[ ! -d $made ]]; then
    mkdir "$made"
    ff -i "$dog" -frames:v "${3:-6}" -vf "scale=$size,$2" -fps_mode passthrough "${codec[@]}" -f image2 "$made/%d"
  fi
  ln -sfn "$made" "$1.new" && mv -T "$1.new" "$1"
}

# plug NAME timed|stepped MODE...: its log is NAME.log.
plug() {
  start "$1" "$REGRADE_LIVE/replay" "$1" "${ROLE:-Camera}" "${@:2}"
  eventually has_node "$1"
}

regrade_camera=(env "LD_PRELOAD=${REGRADE_LIVE:-}/libmock-loopback.so" regrade-camera)

offer() {
  start regrade "${regrade_camera[@]}" "$@"
  eventually has_node regrade
}

# view NAME [NODE [CAPS]]
view() {
  start "$1" "$REGRADE_LIVE/watch" "${2:-regrade}" "${@:3}"
}

# last_frame VIEWER CONDITION: on its size, the mean luma of its left and right, and its warmth.
last_frame() {
  tail -n 1 "$1.log" | awk "function abs(x) { return x < 0 ? -x : x }
    NF == 5 { size = \$2; left = \$3; right = \$4; warmth = \$5; met = $2 } END { exit !met }"
}

# sees VIEWER CONDITION
sees() {
  eventually last_frame "$@"
}

# has_lines COUNT FILE
has_lines() {
  (($(wc -l <"$2") >= $1))
}

# gets_frames VIEWER [COUNT]: so many more.
gets_frames() {
  eventually has_lines $(($(wc -l <"$1.log") + ${2:-5})) "$1.log"
}

says() {
  eventually grep -aE -- "$1" regrade.log
}

# camera_is NAME STATE: "on MODE" or "off".
camera_is() {
  [[ $(grep -E '^(on|off)' "$1.log" | tail -n 1) == "$2" ]]
}
