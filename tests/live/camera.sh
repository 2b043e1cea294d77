#!/usr/bin/env bash
# regrade-camera between a replayed camera and viewers, on a real PipeWire.
# shellcheck source=tests/live/pipewire.sh
source "$(dirname "$0")/pipewire.sh"
skip_without Xvfb

small=yuy2-320x180-30
dim=colorlevels=romax=0.35:gomax=0.35:bomax=0.35 # a mean luma under 50
mended='left > 65 && right > 65'
black='left == 16 && right == 16'

webcam() {
  start_pipewire
  frames $small $dim
  plug webcam timed $small
}

# refuses PATTERN ARGUMENT...: in a folder of its own, as the daemons write their logs to this one.
refuses() {
  mkdir -p quiet
  (cd quiet && fails "$1" timeout 60 "${regrade_camera[@]}" "${@:2}")
}

never_wakes() {
  local before
  before=$(grep -h ctxt_switches "/proc/$1"/task/*/status)
  sleep 1.1
  [[ $(grep -h ctxt_switches "/proc/$1"/task/*/status) == "$before" ]]
}

# only_sees VIEWER CONDITION: in every frame so far that is not black.
only_sees() {
  awk "NF == 5 { left = \$3; right = \$4; warmth = \$5; if (!($black) && !($2)) exit 1 }" "$1.log"
}

test_it_mends_the_picture_and_runs_the_camera_only_while_somebody_watches() {
  webcam
  offer
  same '' "$(<webcam.log)"
  view direct webcam
  sees direct 'left < 55 && right < 55'
  stop direct

  view first
  sees first "size == \"320x180\" && $mended"
  view second
  sees second "$mended"
  stop first
  gets_frames second
  stop second
  says 'Nobody is watching'
  eventually camera_is webcam off
  eventually never_wakes "${pid[regrade]}"

  view third
  sees third "$mended"
  kill -TERM "${pid[regrade]}"
  wait "${pid[regrade]}"
  eventually camera_is webcam off
  if grep $'\033' regrade.log; then false; fi
}

test_viewers_that_crash_do_not_starve_the_one_that_stays() {
  webcam
  offer
  view call
  for _ in {1..16}; do # each holds a buffer or two as it dies, and there are 16 at most
    view crashing
    gets_frames crashing 2
    stop crashing
  done
  gets_frames call
}

test_a_viewer_that_wants_another_format_does_no_harm() {
  webcam
  offer
  start fussy gst-launch-1.0 pipewiresrc target-object=regrade ! video/x-raw,format=RGB ! fakesink
  eventually grep 'no more .* formats' ./*.log
  stop fussy
  view call
  sees call "$mended"
}

test_the_best_mode_is_smooth_then_large_then_raw() {
  start_pipewire
  frames mjpeg-640x360-30 $dim
  frames $small $dim
  plug webcam timed yuy2-640x360-10 mjpeg-320x180-30 $small mjpeg-640x360-60 mjpeg-640x360-30 \
    mjpeg-1280x720-15 mjpeg-3840x2160-30
  offer
  view call
  sees call "size == \"640x360\" && $mended"
  camera_is webcam 'on mjpeg-640x360-30'
  stop call
  stop regrade

  offer --size 320x180
  view call
  sees call "size == \"320x180\" && $mended"
  camera_is webcam "on $small"
  refuses 'no size 800x600. It has 640x360 320x180 1280x720 3840x2160' --size 800x600
}

test_mjpeg_comes_out_in_limited_range_and_damaged_frames_are_skipped() {
  start_pipewire
  frames mjpeg-320x180-30 'format=yuv420p,geq=16+219*gte(X\,160):128:128' 4
  head -c 700 mjpeg-320x180-30/1 >mjpeg-320x180-30/2
  echo 'not a picture' >mjpeg-320x180-30/3
  plug webcam timed mjpeg-320x180-30
  offer --strength 0
  view call
  sees call 'left == 16 && right == 235 && warmth == 0'
  gets_frames call 20
  only_sees call 'left == 16 && right == 235 && warmth == 0'
  same 1 "$(grep -c '^on' webcam.log)"
}

test_a_camera_with_only_short_frames_is_reported() {
  start_pipewire
  mkdir $small
  head -c 1000 /dev/urandom >$small/1
  plug webcam timed $small
  offer
  view call
  says 'pictures are damaged; another --size'
  only_sees call 0
  if grep 'camera is on' regrade.log; then false; fi
}

test_each_frame_is_out_before_the_next_goes_in() {
  local mode step
  start_pipewire
  for mode in $small mjpeg-320x180-30; do
    frames "$mode" 'format=yuv420p,geq=40+20*N:128:128' 8
    plug webcam stepped "$mode"
    offer --strength 0
    view call
    eventually camera_is webcam "on $mode"
    gets_frames call 1
    for step in {0..7}; do
      kill -USR1 "${pid[webcam]}"
      sees call "left > 38 + 20 * $step && left < 42 + 20 * $step"
    done
    stop call && stop regrade && stop webcam
  done
}

test_a_call_outlasts_unplugging_and_gets_no_other_camera() {
  webcam
  offer
  view call
  sees call "$mended"
  stop webcam
  says 'webcam is unplugged'
  plug other timed $small
  sees call "$black"
  gets_frames call
  plug webcam timed $small
  sees call "$mended"
  same '' "$(<other.log)"
  if grep busy regrade.log; then false; fi

  stop call
  says 'Nobody is watching'
  stop webcam
  plug webcam timed $small
  view call
  sees call "$mended"
}

test_neither_a_twin_nor_a_screen_of_the_same_name_stands_in() {
  webcam
  offer
  view call
  LABEL=webcam plug twin timed $small
  sees call "$mended"
  stop webcam
  says 'webcam is unplugged'
  ROLE=Screen LABEL=webcam plug screen timed $small
  sees call "$black"
  stop twin
  LABEL=webcam plug twin timed $small
  gets_frames call 15
  plug webcam timed $small
  sees call "$mended"
  same '' "$(cat twin.log screen.log)"
}

test_a_busy_camera_is_reported_and_taken_once_it_is_free() {
  start_pipewire
  frames $small $dim
  frames yuy2-160x90-30 $dim
  plug webcam timed $small yuy2-160x90-30
  view rival webcam video/x-raw,format=YUY2,width=160,height=90
  sees rival 'size == "160x90"'
  offer
  view call
  says 'webcam is busy.*Close the program'
  sees call "$black"
  stop rival
  sees call "$mended"
}

test_a_camera_that_hangs_is_reported_and_does_not_hold_up_the_end() {
  webcam
  offer
  kill -STOP "${pid[webcam]}"
  view call
  says 'webcam is busy or has failed .it sends no pictures'
  sees call "$black"
  kill -TERM "${pid[regrade]}"
  eventually has_ended "${pid[regrade]}"
  wait "${pid[regrade]}"
}

has_ended() {
  ! kill -0 "$1"
}

test_cameras_are_listed_and_chosen_but_never_its_own_or_a_screen() {
  local odd='Zoë ! fakesink name=x'
  webcam
  ROLE=Screen plug Desktop timed $small
  plug "$odd" timed mjpeg-640x360-30 $small
  offer --camera webcam
  same "1. $odd
   Best mode: 640x360, 30 fps, MJPEG
   Sizes: 640x360 320x180
2. webcam
   Best mode: 320x180, 30 fps, YUY2
   Sizes: 320x180" "$("${regrade_camera[@]}" --list)"
  says 'Using webcam'
  refuses 'no camera "Regrade"; --list' --camera Regrade
  refuses 'no camera "3"' --camera 3
  stop regrade
  offer --camera 2
  says 'Using webcam'
  stop regrade
  offer --camera FAKESINK --size 320x180
  view call
  sees call "$mended"
  camera_is "$odd" "on $small"
}

test_settings_reach_the_element() {
  webcam
  offer --view split --warmth 1 --threads 1
  view call
  sees call 'left < 55 && right > 65 && warmth > 10'
}

test_the_preview_shows_the_result_with_no_other_viewer() {
  webcam
  start screen Xvfb -displayfd 1 -noreset -nolisten tcp -screen 0 320x180x24
  eventually grep -E '^[0-9]+$' screen.log
  DISPLAY=:$(grep -E '^[0-9]+$' screen.log)
  export DISPLAY
  offer --preview
  eventually screen_is_bright
  stop regrade
  stop screen TERM
}

screen_is_bright() {
  (($(ff -f x11grab -i "$DISPLAY" -frames:v 1 -vf scale=1:1:flags=area,format=gray -f rawvideo - | od -An -tu1) > 65))
}

size_is_over() {
  (($(stat -c %s "$2") > $1))
}

# last_luma FILE CONDITION: on the mean luma of a mock device's last frame.
last_luma() {
  head -c "$(stat -c %s "$1")" "$1" | tail -c $((320 * 180 * 2)) | od -An -v -tu1 -w2 |
    awk "{ sum += \$1 } END { luma = sum / NR; exit !($2) }"
}

test_a_loopback_device_is_found_and_fed_while_it_has_readers() {
  local first second
  webcam
  touch video7
  offer
  says 'Feeding video7'
  eventually size_is_over 0 video7
  last_luma video7 'luma == 16'
  exec {first}<video7 {second}<video7
  eventually last_luma video7 'luma > 65'
  exec {first}<&-
  eventually size_is_over $(($(stat -c %s video7) + 60 * 320 * 180 * 2)) video7
  camera_is webcam "on $small"
  exec {second}<&-
  eventually camera_is webcam off
  says 'Nobody is watching'
  last_luma video7 'luma == 16'
}

test_a_loopback_reader_that_came_first_counts() {
  webcam
  touch video7
  start early bash -c 'exec 3<video7 && echo open && exec sleep 100'
  eventually grep open early.log
  offer
  eventually last_luma video7 'luma > 65'
  stop early
  eventually camera_is webcam off
}

test_it_outlasts_a_hang_up_under_nohup_and_refuses_a_second_run() {
  webcam
  start regrade nohup "${regrade_camera[@]}"
  eventually has_node regrade
  kill -HUP "${pid[regrade]}"
  refuses 'Another regrade-camera is running'
  view call
  sees call "$mended"
}

test_each_failure_names_its_cure() {
  local plugins
  start_pipewire
  refuses 'No camera was found. Plug one in'
  plug webcam timed mjpeg-320x180-30
  refuses '--size takes a size such as' --size big
  refuses '--exposure takes -3..3' --exposure 9
  refuses 'nowhere.safetensors' --model nowhere.safetensors
  refuses '--preview needs a desktop' --preview
  refuses 'not a v4l2loopback device.*modprobe v4l2loopback' --loopback /dev/null
  echo frame >quiet/taken
  refuses 'taken is busy.*fuser' --loopback taken

  plugins=$(pkg-config --variable pluginsdir gstreamer-1.0)
  mkdir few && ln -s "$plugins"/libgst{coreelements,app,videoconvertscale}.so few
  export GST_PLUGIN_SYSTEM_PATH_1_0=$PWD/few GST_REGISTRY=$scratch/few.bin
  refuses 'install gstreamer1.0-pipewire'
  ln -s "$plugins/libgstpipewire.so" few
  refuses 'no element jpegdec. Install gstreamer1.0-plugins-good'
}

test_it_says_so_and_ends_when_pipewire_does() {
  local status=0
  webcam
  touch video7 # which is no use without the camera
  offer
  view call
  sees call "$mended"
  stop pipewire
  says 'PipeWire has gone.*systemctl --user start'
  wait "${pid[regrade]}" || status=$?
  same 1 $status
  refuses 'PipeWire is not running.*systemctl --user start'
}

run_tests
