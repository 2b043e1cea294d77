#!/usr/bin/env bash
# Wall time of whole programs, beside ffmpeg doing the same job with its normalize filter. Each figure
# is the best of a few runs. Run it inside `meson devenv`.
set -euo pipefail
samples=/usr/share/forensics-samples/original-files
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT

ff() { ffmpeg -nostdin -v error -y "$@"; }

# ms RUNS COMMAND...
ms() {
  local run start best=
  for ((run = 0; run < $1; run++)); do
    start=${EPOCHREALTIME//[.,]/}
    "${@:2}" &>log || { cat log >&2 && return 1; }
    start=$((${EPOCHREALTIME//[.,]/} - start))
    best=$((${best:-start} < start ? ${best:-start} : start))
  done
  echo $((best / 1000))
}

# row NAME RUNS IN OUT FFMPEG_ARGUMENT...
row() {
  local enhance unfilter peer
  enhance=$(ms "$2" regrade enhance --denoise 0 --force "$3" "$4")
  unfilter=$(ms "$2" regrade unfilter --force --look toaster "$3" "$4")
  peer=$(ms "$2" ff "${@:5}")
  echo "| $1 | $enhance | $unfilter | $peer |"
}

clip=$samples/movie1/VID_20191220_170832.mp4
ff -i "$clip" -an -c:v copy clip.mp4
ff -i "$clip" -frames:v 1 -s 64x36 tiny.jpg
ff -i "$clip" -frames:v 1 -vf scale=4000:3000,noise=alls=6 -q:v 3 large.jpg
mkdir folder by-ffmpeg
ff -stream_loop -1 -i "$clip" -frames:v 1000 -s 800x450 -q:v 3 folder/%04d.jpg

printf '\n| ms | regrade enhance | regrade unfilter | ffmpeg normalize |\n|---|---|---|---|\n'
row 'Start-up: a 64x36 photo' 5 tiny.jpg out.jpg -i tiny.jpg -vf normalize -q:v 1 out.jpg
row 'A photo of 12 megapixels' 3 large.jpg out.jpg -i large.jpg -vf normalize -q:v 1 out.jpg
row '1,000 photos of 800x450' 1 folder out -i folder/%04d.jpg -vf normalize -q:v 1 by-ffmpeg/%04d.jpg
row 'A 1080p clip, to H.264' 1 clip.mp4 out.mp4 -i clip.mp4 -vf normalize,format=yuv420p -crf 16 out.mp4

echo
regrade bench

regrade inspect --task unfilter --look nashville --cube look.cube tiny.jpg >log
printf '\n| Trainer | Samples a second |\n|---|---|\n'
for architecture in lpf-video 'cair-video --looks look.cube'; do
  # shellcheck disable=SC2086 # the words are arguments
  regrade-train $architecture --photos folder --steps 100 --reports 1 --force -o model 2>&1 |
    sed -En "s/.* ([0-9]+) samples.s.*/| ${architecture%% *} | \1 |/p"
done
