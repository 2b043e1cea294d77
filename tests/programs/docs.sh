#!/usr/bin/env bash
# Runs the ```sh blocks of the manual. Those that need a camera, a GPU, a window or root are fenced
# as ```shell, and are not run. The blocks of one page run in order, in a folder that has:
#
#   clip.mp4    a second of dim video with sound     photos/, targets/  pairs of photos
#   photo.jpg   a dim photo                          library/           videos and photos
#   looks/      one .cube file                       examples/, models/ the project's own
#
#   tests/programs/docs.sh [PAGE...]
# shellcheck source=tests/programs/media.sh
source "$(dirname "$0")/media.sh"

make_inputs() {
  mkdir "$scratch/inputs" && cd "$scratch/inputs"
  mkdir photos targets library looks
  ff -i "$dog" -t 1 -vf fps=12,scale=320:180 clip.mp4
  photo photo.jpg
  ff -loop 1 -i photo.jpg -frames:v 24 -vf crop=176:176:5*n:0 photos/%02d.png
  ff -i photos/%02d.png -vf lutrgb=r=val*1.5:g=val*1.5:b=val*1.5 targets/%02d.png
  cp clip.mp4 photo.jpg library
  regrade inspect --grade-file "$faded" --cube looks/faded.cube photo.jpg
  ln -s "$root/examples" "$root/models" .
}

run_block() {
  [[ -d $scratch/$1 ]] || cp -a "$scratch/inputs" "$scratch/$1"
  cd "$scratch/$1"
  bash -euxo pipefail -c "$2" >/dev/null
}

(($#)) || set -- "$root"/*.md "$root"/docs/*.md
check 'the inputs are made' make_inputs
for page; do
  [[ -f $page ]] || continue
  while read -r line; do
    check "${page##*/}, line $line" run_block "${page##*/}" "$(sed -n "$((line + 1)),\${/^ *\`\`\`/q;p}" "$page")"
  done < <(grep -n '^ *```sh$' "$page" | cut -d: -f1)
done
finish
