#!/usr/bin/env bash
# regrade inspect, eval and bench.
# shellcheck source=tests/programs/media.sh
source "$(dirname "$0")/media.sh"

test_inspect_finds_the_cut_and_names_the_filters() {
  ff -t 1 -i "$dog" -f lavfi -i smptebars=160x90:r=10:d=1 -lavfi '[0]fps=10,scale=160:90,setsar=1,trim=end=1[a];[a][1]concat' -an in.mp4
  regrade inspect --at 0.45 in.mp4 >report.json
  jq -e '.frames == 20 and .cuts == [1] and .time == 0.5 and .looks[0].time == 0' report.json
  jq -e '.filters | (.graduated + .elliptical | map(.scale | length)) == [3, 3, 3, 3, 3, 3]' report.json
  jq -e '.filters.dense | flatten | length == 768 and any(. != 0)' report.json
  regrade inspect --look moon --hold in.mp4 | jq -e '.cuts == [1]'
  regrade inspect --smoothing 0 in.mp4 | jq -e '.cuts == [1]'
  fails 'no frame at 9 s' regrade inspect --at 9 --cube a.cube in.mp4
}

test_a_saved_grade_gives_the_same_picture_and_can_be_edited() {
  photo upright.png
  cp upright.png turned.png
  exiftool -q -Orientation#=6 turned.png
  for name in upright turned; do
    regrade inspect --save-grade $name.json $name.png
    regrade enhance --denoise 0 $name.png $name-live.png
    regrade enhance --grade-file $name.json $name.png $name-saved.png
    holds "$(psnr $name-live.png $name-saved.png) > 55 && $(psnr $name-live.png $name.png) < 35"
  done
  jq '.filters.elliptical[0] = {scale: [-0.5, -0.5, -0.5], centre: [-1, 0], angle: 0, width: [0.8, 2]}' upright.json >edited.json
  regrade enhance --grade-file edited.json upright.png edited.png
  holds "$(psnr upright-saved.png edited.png crop=80:180:0:0) < 30"
}

test_ffmpeg_reads_the_cube_to_the_same_result() {
  clip in.png -frames:v 1 -pix_fmt rgb48be
  regrade inspect --task unfilter --look toaster --save-grade look.json in.png
  jq '.field |= (.[8][8] as $centre | map(map($centre)))' look.json >even.json
  regrade inspect --grade-file even.json --strength 0.8 --exposure -1 --cube look.cube in.png
  regrade enhance --grade-file even.json --strength 0.8 --exposure -1 in.png ours.png
  ff -i in.png -vf format=rgb48le,lut3d=look.cube,format=rgb48le -pix_fmt rgb48be theirs.png
  holds "$(psnr ours.png theirs.png) > 50 && $(psnr ours.png in.png) < 35"
}

test_the_picture_shows_before_and_after() {
  panel() { ff -i "$1" -vf "crop=420:236:$((12 + $2 * 432)):26,scale=80:45" "$3"; }
  photo in.mkv -c:v ffv1
  photo in.png
  for task in enhance unfilter; do
    local options=()
    [[ $task == enhance ]] || options=(--look nashville)
    regrade inspect --task $task "${options[@]}" --force --picture figure.png in.mkv
    regrade $task "${options[@]}" --force in.png out.png
    panel figure.png 0 before.png
    panel figure.png 1 after.png
    holds "$(psnr in.png before.png scale=80:45) > 38 && $(psnr out.png after.png scale=80:45) > 35"
    holds "$(psnr before.png after.png) < 33"
  done
  fails 'exists; --force' regrade inspect --picture figure.png in.png
}

# pattern FILE SPOILED: whole numbers only, so that the pixels are the same everywhere.
pattern() {
  awk -v spoiled="$2" 'BEGIN {
    print "P3 208 192 255"
    for (y = 0; y < 192; y++) for (x = 0; x < 208; x++) for (c = 0; c < 3; c++) {
      v = int((x * (c + 1) + y * (3 - c)) / 5) + (int(x / 12) + int(y / 20) + c) % 3 * 30
      print spoiled ? int(v * (7 + c) / 10) + (x * 7 + y * y * 3 + c) % 23 + int(x / 40) % 2 * 15 : v
    }
  }' | ff -f ppm_pipe -i - "$1"
}

# PSNR, SSIM (Gaussian window, no sample covariance) and CIEDE2000 are scikit-image's, and MS-SSIM
# is TensorFlow's tf.image.ssim_multiscale.
test_eval_agrees_with_other_implementations() {
  mkdir results targets
  pattern results/a.png 1
  pattern targets/a.png 0
  regrade eval --json results targets >scores.json
  holds "abs($(jq .mean.psnr scores.json) - 23.70125) < 0.0001"
  holds "abs($(jq .mean.psnr scores.json) - $(psnr results/a.png targets/a.png)) < 0.0001"
  holds "abs($(jq .mean.ssim scores.json) - 0.753581) < 0.00002"
  holds "abs($(jq '.mean["ms-ssim"]' scores.json) - 0.926767) < 0.00002"
  holds "abs($(jq '.mean["delta-e"]' scores.json) - 7.07496) < 0.001"
}

test_eval_pairs_by_name_and_can_correct_first() {
  mkdir photos targets
  photo photos/a.tif -vf scale=64:36 -pix_fmt rgb24
  regrade enhance photos/a.tif targets/a.png
  regrade eval --json photos targets | jq -e '.pairs[0] | .name == "a" and .psnr < 40 and .["ms-ssim"] == null'
  regrade eval --task enhance photos targets | grep -E 'inf +1.0000 +nan +0.00 +a$'
  fails 'needs --task' regrade eval --strength 0.5 photos targets
  photo photos/b.png
  fails 'photos/b.png: There is no photo of that name' regrade eval photos targets
  cp targets/a.png targets/b.png
  fails 'is 320x180, but' regrade eval photos targets
}

test_bench_times_both_elements_at_each_size() {
  regrade bench --json --frames 1 --backend cpu | jq -se 'length == 8 and all(.ms > 0 and .backend == "cpu")'
  fails 'nothing to time' regrade bench --strength 0
}

run_tests
