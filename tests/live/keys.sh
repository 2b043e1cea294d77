#!/usr/bin/env bash
# regrade-camera in a terminal: a private tmux, with a shell that has job control.
# shellcheck source=tests/live/pipewire.sh
source "$(dirname "$0")/pipewire.sh"
skip_without tmux

small=yuy2-320x180-30

terminal() {
  tmux -S "$PWD/tmux" -f /dev/null "$@"
}

press() {
  terminal send-keys "$@"
}

on_screen() {
  terminal capture-pane -p | tee screen.log | grep . | tail -n "${2:-1}" | grep -E -- "$1"
}

# shows PATTERN [LINES]: on the last line, or the last few.
shows() {
  eventually on_screen "$@"
}

modes() {
  stty -g -F "$(terminal display-message -p '#{pane_tty}')"
}

modes_are_usual() {
  [[ $(modes) == "$usual" ]]
}

# dash, unlike bash, leaves the terminal's modes as a program left them.
open_terminal() {
  start_pipewire
  frames $small colorlevels=romax=0.35:gomax=0.35:bomax=0.35 1
  plug webcam timed $small
  start tmux env PS1='prompt ' ENV= tmux -S "$PWD/tmux" -f /dev/null -D
  eventually test -S tmux
  terminal new-session -d -x 100 -y 30 dash -i
  shows '^prompt'
  usual=$(modes)
  printf 'echo $$ >pid; ulimit -c 0; exec %s' "${regrade_camera[*]@Q}" >run
}

run() {
  press 'sh run' Enter
  shows '^Nobody is watching  exposure'
}

# column VIEWER NUMBER: of its last frame.
column() {
  tail -n 1 "$1.log" | cut -d ' ' -f "$2"
}

test_keys_change_the_picture_and_the_status_line() {
  local luma warmth
  open_terminal
  run
  view call
  shows '^[0-9.]+ fps  [0-9.]+ ms a frame  exposure \+0.0  warmth \+0.00$'
  press h
  shows 'held$'
  gets_frames call
  luma=$(column call 4) warmth=$(column call 5)

  press Up Up Up Up Down
  shows 'exposure \+0.3'
  sees call "right > $luma + 4"
  press -N 25 Left
  shows 'warmth -1.00'
  sees call "warmth < $warmth - 10"
  press Right PageUp F5
  shows 'exposure \+0.3  warmth -0.95  held$'
  press 0
  shows 'exposure \+0.0  warmth \+0.00'
  sees call "abs(right - $luma) < 1 && abs(warmth - $warmth) < 1"
  press s
  shows 'split$'
  sees call "left < 55 && abs(right - $luma) < 1"
  press s h
  shows '0.00$'
}

test_a_held_grade_and_nudges_outlast_viewers_and_unplugging() {
  local luma
  open_terminal
  run
  view call
  sees call 'right > 65'
  press h Up Up
  shows 'exposure \+0.2.*held'
  gets_frames call
  luma=$(column call 4)
  frames $small null 1
  sees call "right > $luma + 30"
  gets_frames call 10
  luma=$(column call 4)

  stop call
  shows '^Nobody is watching  exposure \+0.2.*held'
  stop webcam
  shows '^Camera unplugged'
  plug webcam timed $small
  view call
  sees call "abs(right - $luma) < 2"
  press h
  sees call "right > 65 && right < $luma - 20"
}

test_the_terminal_is_restored_however_it_ends() {
  local ending
  open_terminal
  for ending in q C-c "C-\\" TERM HUP ABRT; do
    run
    if modes_are_usual; then false; fi
    if [[ $ending == [A-Z][A-Z]* ]]; then kill "-$ending" "$(<pid)"; else press "$ending"; fi
    shows '^prompt'
    modes_are_usual
  done
  run
  stop pipewire
  shows 'PipeWire has gone' 3
  modes_are_usual
}

test_it_can_be_suspended_and_runs_in_the_background() {
  open_terminal
  run
  press C-z
  shows 'Stopped' 2
  modes_are_usual
  press fg Enter
  shows '^Nobody is watching  exposure'
  press Up
  shows 'exposure \+0.1'

  press C-z
  shows '^prompt'
  press bg Enter 'echo typed $((6 * 7))' Enter
  shows 'typed 42' 3
  view call
  sees call 'right > 65'
  modes_are_usual
  press fg Enter
  shows 'fps.*exposure \+0.1'
  press q
  shows '^prompt'
}

run_tests
