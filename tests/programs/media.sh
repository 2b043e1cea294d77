# Makes small inputs, and measures outputs, with ffmpeg.
# shellcheck shell=bash source=tests/programs/tap.sh
source "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

# shellcheck disable=SC2034
faded=$root/examples/faded.json
dog=/usr/share/forensics-samples/original-files/movie1/VID_20191220_170832.mp4

ff() {
  ffmpeg -nostdin -v error -y "$@"
}

# clip FILE [OUTPUT OPTION...]: a second of video.
clip() {
  ff -f lavfi -i testsrc2=96x64:r=12:d=1 "${@:2}" "file:$1"
}

# talkie FILE [OUTPUT OPTION...]: the same with sound.
talkie() {
  clip "$1" -f lavfi -i sine=d=1 "${@:2}"
}

# photo FILE [OUTPUT OPTION...]: a dim room.
photo() {
  [[ -f $scratch/dog.png ]] || ff -i "$dog" -frames:v 1 -vf scale=320:180,lutyuv=y=val*0.6 "$scratch/dog.png"
  ff -i "$scratch/dog.png" "${@:2}" -update 1 "file:$1"
}

# probe FILE TRACKS ENTRIES
probe() {
  ffprobe -v error -select_streams "$2" -show_entries "$3" -of default=nw=1:nk=1 "file:$1"
}

# Decoded, as only then are the frames in order and those that an edit list hides gone.
frame_times() {
  ffprobe -v error -skip_loop_filter all -skip_idct all -select_streams V:0 -show_entries frame=pts_time \
    -of default=nw=1:nk=1 "file:$1"
}

# hash_of FILE TRACKS [OUTPUT OPTION...]
hash_of() {
  ff -i "file:$1" -map "0:$2" "${@:3}" -f streamhash -
}

# psnr A B [FILTER FOR BOTH]
psnr() {
  ffmpeg -nostdin -i "$1" -i "$2" -lavfi "[0]${3:-null}[a];[1]${3:-null}[b];[a][b]psnr" -f null - 2>&1 |
    sed -n 's/.*PSNR.* average:\([^ ]*\).*/\1/p'
}

# intact IN OUT [SECONDS]: the same frames at the same times, described alike, the same audio
# packets, and the same duration to within so much.
intact() {
  local looks=stream=width,height,pix_fmt,color_range,color_space,color_transfer,color_primaries:stream_side_data=rotation
  local times
  times=$(frame_times "$1")
  if [[ $times == N/A* ]]; then
    same "$(wc -l <<<"$times")" "$(frame_times "$2" | wc -l)"
  else
    same "$times" "$(frame_times "$2")"
    holds "abs($(probe "$1" V:0 format=duration) - $(probe "$2" V:0 format=duration)) < ${3:-0.002}"
  fi
  same "$(probe "$1" V:0 $looks)" "$(probe "$2" V:0 $looks)"
  same "$(probe "$1" a stream=codec_name,start_time)" "$(probe "$2" a stream=codec_name,start_time)"
  [[ -z $(probe "$1" a stream=index) ]] || same "$(hash_of "$1" a -c copy)" "$(hash_of "$2" a -c copy)"
}
