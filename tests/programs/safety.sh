#!/usr/bin/env bash
# Nothing is lost: names, overwriting, failures, folders, and the command line itself.
# shellcheck source=tests/programs/media.sh
source "$(dirname "$0")/media.sh"

test_any_name_works() {
  local name
  clip in.mp4
  photo in.png
  mkdir out
  for name in "a b 'c' \"d\" ! \$(e) \\" 'видео 動画' '-f' 'pipe:1' 'x%03d[Q=1]' $'line\nbreak' $'\xff'; do
    for type in mp4 png; do
      cp in.$type "./$name.$type"
      (cd out && regrade enhance --json -- "../$name.$type" "$name.$type") >result.json
      test -s "out/$name.$type"
      regrade enhance --force -- "$name.$type" copy.$type
      [[ $name == $'\xff' ]] || same "$name.$type" "$(jq -r .output result.json)"
    done
  done
  LC_ALL=C regrade enhance 'видео 動画.png' 'é.png' 2>&1 | grep 'Wrote é.png'
}

test_nothing_is_overwritten_unasked() {
  clip in.mp4
  echo precious >out.mp4
  ln in.mp4 hard.mp4
  ln -s in.mp4 soft.mp4
  fails 'exists; --force' regrade enhance in.mp4 out.mp4
  for out in in.mp4 hard.mp4 soft.mp4; do
    fails 'never overwritten' regrade enhance --force in.mp4 $out
  done
  fails 'folder or a device' regrade enhance --force in.mp4 .
  fails 'No such file' regrade enhance --force absent.mp4 out.mp4
  regrade enhance --force in.mp4 out.mp4
  intact in.mp4 out.mp4
}

test_a_truncated_input_fails() {
  talkie late.mp4
  talkie early.mp4 -movflags +faststart
  talkie in.mkv
  clip in.264 -g 1
  for in in late.mp4 early.mp4 in.mkv in.264; do
    truncate -s $(($(stat -c %s $in) * 3 / 5)) $in
    fails 'cut short or damaged' regrade enhance $in out.mkv
    fails 'cut short or damaged' regrade unfilter $in out.mkv
  done
}

# A limit on the size of files fails a write as a full disk does, and needs no root.
test_a_full_disk_fails() {
  cramped() { (ulimit -f 4 && exec regrade enhance "$@"); }
  talkie in.mp4
  photo in.png
  echo precious >old.mkv
  fails 'Cannot write.*too large' cramped in.mp4 out.mp4
  fails 'Cannot write.*too large' cramped --force in.mp4 old.mkv
  fails 'Cannot write.*too large' cramped in.png out.png
}

test_an_interruption_leaves_nothing() {
  local status=0
  mkfifo endless.y4m
  mkdir out
  ff -f lavfi -i testsrc2=96x64 endless.y4m 2>/dev/null &
  regrade enhance endless.y4m out/a.mkv 2>said &
  until [[ -n $(find out -type f -size +0) ]]; do kill -0 $! && sleep 0.05; done
  test ! -e out/a.mkv
  kill -INT $!
  wait $! || status=$?
  same 130 $status
  grep Interrupted said
  rmdir out
}

test_a_folder_goes_on_after_a_bad_file_and_resumes() {
  statuses() { { regrade enhance --json in in/out || echo "{\"status\": $?}"; } | jq -r .status | xargs; }
  mkdir -p in/deep
  echo bad >in/a.mp4
  clip in/b.AVI -f avi
  photo in/deep/c.jpg
  echo note >in/notes.txt
  same 'done failed done 1' "$(statuses)"
  same 'in/out/b.AVI.mkv in/out/deep/c.jpg' "$(find in/out -type f | sort | xargs)"
  clip in/a.mp4
  same 'skipped done skipped' "$(statuses)"
  fails 'never overwritten' regrade enhance --force in ./in
}

test_photos_that_are_done_side_by_side_equal_those_done_alone() {
  mkdir in
  for i in 1 2 3 4 5 6 7 8; do photo in/$i.png -vf eq=gamma=0.$((i + 1)); done
  same 8 "$(regrade enhance --json in out | jq -s 'map(select(.status == "done")) | length')"
  for i in 1 2 3 4 5 6 7 8; do
    regrade enhance in/$i.png $i.png
    cmp $i.png out/$i.png
  done
}

test_a_folder_never_overwrites_its_own_inputs() {
  mkdir -p in/in
  photo in/a.png
  cp in/a.png in/in/a.png
  regrade enhance --force in . 2>said && false
  grep 'is an input' said
  cmp in/a.png in/in/a.png
}

test_parallel_spreads_a_library() {
  mkdir -p 'my library/deep'
  clip 'my library/a "b" $c.mp4'
  clip 'my library/deep/d.avi'
  photo 'my library/e.jpg'
  "$root/examples/library.sh" enhance 'my library' fixed --strength 0.5 >log.json
  jq -se 'map(.status) == ["done", "done", "done"]' log.json
  regrade enhance --json 'my library' fixed | jq -se 'map(.status) == ["skipped", "skipped", "skipped"]'
  rm fixed/e.jpg
  "$root/examples/library.sh" enhance 'my library' fixed | jq -se 'length == 1'
}

test_parallel_gives_each_job_a_gpu() {
  mkdir bin in
  touch in/{1,2,3,4}.mp4
  # shellcheck disable=SC2016
  printf '#!/bin/sh\necho "$CUDA_VISIBLE_DEVICES"\n' >bin/regrade
  chmod +x bin/regrade
  same '0 1' "$(PATH=$PWD/bin:$PATH GPUS=2 "$root/examples/library.sh" enhance in out | sort -u | xargs)"
}

test_progress_shows_only_on_a_terminal() {
  clip in.mp4
  script -qec 'regrade enhance in.mp4 a.mp4' /dev/null | grep -E 'in.mp4 \[[#-]+\] +[0-9]+% +[0-9]+ fps +[0-9:]+ left'
  same 'Wrote b.mp4; left unchanged' "$(regrade enhance --strength 0 in.mp4 b.mp4 2>&1)"
}

test_bad_arguments_are_explained() {
  clip in.mp4
  echo '{' >grade.json
  fails 'no command "fix"' regrade fix
  fails 'Usage: regrade enhance .* IN OUT' regrade enhance in.mp4
  for value in 2 0,5 nan ''; do
    fails '--strength takes 0..1' regrade enhance --strength "$value" in.mp4 out.mp4
  done
  fails '--threads takes a whole number' regrade enhance --threads -1 in.mp4 out.mp4
  fails '--view takes output\|split' regrade enhance --view both in.mp4 out.mp4
  fails 'Unknown option --look' regrade enhance --look moon in.mp4 out.mp4
  fails 'no look named "sepia"' regrade unfilter --look sepia in.mp4 out.mp4
  fails 'Cannot use the grade' regrade enhance --grade-file grade.json in.mp4 out.mp4
  fails 'extensions of a video' regrade enhance in.mp4 out.gif
  fails 'Cannot write "absent/out.mp4"' regrade enhance in.mp4 absent/out.mp4
}

test_the_manuals_have_every_option() {
  local option
  for command in enhance unfilter inspect eval bench; do
    for option in $(regrade $command --help | grep -oP '^ +(-\w, )?\K--[\w-]+'); do
      grep -qF -- "\`$option" "$root/docs/command-line.md" || same "$option" 'in docs/command-line.md'
      grep -qF -- "${option//-/\\-}" "$root/engine/tools/regrade/regrade.1" || same "$option" 'in regrade.1'
    done
  done
}

test_completion_offers_commands_options_and_values() {
  offers() {
    COMP_WORDS=(regrade "$@") COMP_CWORD=$#
    _regrade
    echo "${COMPREPLY[*]}"
  }
  source "$root/engine/tools/regrade/regrade.bash"
  same 'enhance eval' "$(offers e)"
  same --max-gain "$(offers enhance --ma)"
  same 'cpu cuda' "$(offers enhance --backend c)"
  same split "$(offers enhance --view = s)"
  same '' "$(offers enhance '')"
}

run_tests
