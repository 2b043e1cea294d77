#!/usr/bin/env bash
# What a photo keeps on its way through the command.
# shellcheck source=tests/programs/media.sh
source "$(dirname "$0")/media.sh"

profile=/usr/share/color/icc/compatibleWithAdobeRGB1998.icc

test_exif_orientation_and_profile_are_kept() {
  local tags=(-s3 -Make -Orientation -ExposureTime -GPSLatitude -ProfileDescription -ImageSize)
  photo plain.png
  for from in jpg png tif webp; do
    regrade enhance --strength 0 plain.png in.$from
    exiftool -q -Make=Pinhole -Orientation#=6 -ExposureTime=1/50 -GPSLatitude=51.5 "-icc_profile<=$profile" in.$from
    same 6 "$(exiftool "${tags[@]}" in.$from | wc -l)"
    for to in jpg png tif webp; do
      regrade enhance in.$from $from.$to
      same "$(exiftool "${tags[@]}" in.$from)" "$(exiftool "${tags[@]}" $from.$to)"
    done
  done
  holds "$(psnr png.png tif.tif) > 60"
}

test_enhance_says_what_it_did() {
  said() { regrade enhance --force --sensitivity 0 "$@" 2>&1; }
  photo in.png
  photo in.jpg
  ff -f lavfi -i smptebars=160x90 -frames:v 1 bars.png
  same 'Wrote out.png; nothing to mend' "$(regrade enhance bars.png out.png 2>&1)"
  same 'Wrote out.png; left unchanged' "$(said in.png out.png)"
  same 'Wrote out.png; less colour' "$(said --saturation -1 in.png out.png)"
  same 'Wrote out.png; 1.0 stops darker' "$(said --exposure -1 in.png out.png)"
  same 'Wrote out.png; cooler' "$(said --warmth -0.5 in.png out.png)"
  said --shadows 1 in.jpg out.png | grep 'brighter, shadows lifted'
  said --json --tint 1 in.jpg out.png | jq -e '.effect | .changed_frames == 1 and .tint > 0.05'
  photo in.mkv -c:v ffv1 -pix_fmt yuv420p10le
  same 'Wrote out.mkv; 1.0 stops darker' "$(said --exposure -1 in.mkv out.mkv)"
}

test_depth_and_channels_are_kept() {
  for format in gray ya8 gray16be ya16be rgb24 rgba rgb48be rgba64be; do
    photo $format.png -vf "format=gbrap16le,geq=r='r(X,Y)+X':g='g(X,Y)+Y':b='b(X,Y)':a=X*200,scale=63:35" -pix_fmt $format
    regrade enhance --strength 0 $format.png same-$format.png
    same "$(hash_of $format.png v)" "$(hash_of same-$format.png v)"
    regrade enhance --grade-file "$faded" $format.png out-$format.png
    same $format "$(probe out-$format.png v stream=pix_fmt)"
    holds "$(psnr $format.png out-$format.png) < 45"
    [[ $format != @(ya*|rgba*) ]] ||
      same "$(hash_of $format.png v -vf alphaextract)" "$(hash_of out-$format.png v -vf alphaextract)"
  done
}

test_the_network_sees_the_photo_upright() {
  local turns=(null hflip 'hflip,vflip' vflip transpose=0 transpose=2 transpose=3 transpose=1) i
  photo 0.png -vf scale=128:128
  for i in {0..7}; do
    ((i == 0)) || ff -i 0.png -vf "${turns[i]}" "$i.png"
    exiftool -q "-Orientation#=$((i + 1))" "$i.png"
    regrade inspect "$i.png" | jq '[.filters | .. | numbers]' >"$i.json"
    jq -se 'transpose | map(.[0] - .[1] | fabs) | max < 0.02' 0.json "$i.json"
  done
}

test_a_dim_photo_is_brightened() {
  brightness() { ff -i "$1" -vf scale=1:1:flags=area -pix_fmt gray -f rawvideo - | od -An -tu1; }
  photo in.jpg
  regrade enhance in.jpg out.jpg
  holds "$(brightness out.jpg) > $(brightness in.jpg) + 5"
}

test_what_would_be_lost_is_refused() {
  photo alpha.png -pix_fmt rgba
  photo deep.png -pix_fmt rgb48be
  photo whole.jpg
  head -c 2000 whole.jpg >cut.jpg
  head -c 2000 deep.png >cut.png
  : >empty.png
  clip moving.webp -c:v libwebp_anim
  fails 'cannot keep its alpha' regrade enhance alpha.png out.jpg
  fails 'cannot keep its 16 bits' regrade enhance deep.png out.webp
  fails 'extensions of a photo' regrade enhance whole.jpg out.mp4
  ff -f lavfi -i testsrc2=size=96x64:duration=0.2 -f apng moving.png
  fails 'animated' regrade enhance moving.png out.png
  fails '12 pages or frames' regrade enhance moving.webp out.webp
  for bad in cut.jpg cut.png empty.png; do
    fails 'cut short or damaged' regrade enhance $bad out.png
  done
}

test_a_real_backlit_face_is_lit() {
  local face=crop=40:40:84:60,scale=1:1:flags=area,format=gray before after
  ff -i "${dog%/*/*}/movie2/movie-hello.mp4" -vf crop=236:178:122:90 -frames:v 1 -update 1 in.png
  regrade enhance in.png out.png
  before=$(ff -i in.png -vf $face -f rawvideo - | od -An -tu1)
  after=$(ff -i out.png -vf $face -f rawvideo - | od -An -tu1)
  holds "$after > 1.25 * $before"
}

run_tests
