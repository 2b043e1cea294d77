#!/usr/bin/env bash
# What a video keeps on its way through the command.
# shellcheck source=tests/programs/media.sh
source "$(dirname "$0")/media.sh"

subtitles() {
  printf '1\n00:00:00,200 --> 00:00:00,700\nGrüße\n\n' >words.srt
}

test_frames_times_tags_and_audio_are_kept() {
  talkie in.mp4 -vf 'settb=1/1000,setpts=N*N*6+N*10' -fps_mode passthrough -enc_time_base:v 1:1000 -pix_fmt yuvj420p \
    -colorspace bt709 -color_primaries bt470bg -color_trc iec61966-2-1
  for task in enhance unfilter; do
    regrade $task in.mp4 $task.mp4
    intact in.mp4 $task.mp4
  done
}

test_frames_that_an_edit_list_hides_stay_hidden() {
  talkie whole.mp4
  ff -ss 0.25 -i whole.mp4 -c copy in.mp4
  regrade enhance in.mp4 out.mp4
  intact in.mp4 out.mp4
}

test_the_default_quality_is_high() {
  ff -i "$dog" -an -vf scale=320:180 -crf 10 in.mp4
  regrade enhance --strength 0 in.mp4 out.mp4
  holds "$(psnr in.mp4 out.mp4) > 42"
}

test_the_pixels_are_those_of_the_element() {
  clip in.mkv -c:v ffv1 -vf lutyuv=y=val/2 -colorspace bt709 -color_range tv
  regrade enhance --grade-file "$faded" in.mkv out.mkv
  ff -i in.mkv -f rawvideo in.yuv
  gst-launch-1.0 -q filesrc location=in.yuv ! rawvideoparse width=96 height=64 format=i420 colorimetry=bt709 ! \
    lpfenhance grade-file="$faded" ! filesink location=element.yuv
  ff -i out.mkv -f rawvideo - | cmp - element.yuv
  holds "$(psnr in.mkv out.mkv) < 35"
}

test_depth_chroma_and_alpha_are_kept() {
  for format in yuv420p10le yuv422p10le yuv444p12le yuv411p yuva420p gray bgr0; do
    clip $format.mkv -c:v ffv1 -pix_fmt $format
    regrade enhance --strength 0 $format.mkv out-$format.mkv
    intact $format.mkv out-$format.mkv
    holds "$(psnr $format.mkv out-$format.mkv) > 33"
  done
  regrade enhance yuv420p10le.mkv out.mp4
  same yuv420p10le "$(probe out.mp4 v stream=pix_fmt)"
  fails 'No encoder here writes 96x64 yuva420p' regrade enhance yuva420p.mkv alpha.mp4
}

test_a_graded_video_keeps_its_alpha_plane_at_awkward_sizes() {
  for size in 95x63 96x66; do
    clip $size.mkv -c:v ffv1 -vf "scale=$size,format=yuva420p,geq='p(X,Y)':a=X*2,setfield=tff"
    regrade enhance --grade-file "$faded" --encoder ffv1 $size.mkv out-$size.mkv
    same "$(hash_of $size.mkv v -vf alphaextract)" "$(hash_of out-$size.mkv v -vf alphaextract)"
    holds "$(psnr $size.mkv out-$size.mkv) < 40"
  done
}

test_odd_sizes_interlacing_and_wide_pixels_are_kept() {
  clip odd.mkv -c:v ffv1 -vf scale=95:63
  regrade enhance odd.mkv odd.mp4
  same $'95\n63' "$(probe odd.mp4 v stream=width,height)"
  clip dv.mp4 -vf setsar=4/3,setfield=bff -flags +ildct
  regrade enhance dv.mp4 out.mp4
  same $'4:3\n1\n0' "$(probe out.mp4 v stream=sample_aspect_ratio && probe out.mp4 v frame=interlaced_frame,top_field_first | sed -n 1,2p)"
}

test_frames_are_scaled_if_the_size_changes_midway() {
  clip small.264
  clip large.264 -s 128x96
  cat small.264 large.264 small.264 >in.264
  regrade enhance --grade-file "$faded" --encoder ffv1 in.264 out.mkv
  same '36 96' "$(probe out.mkv v frame=width | uniq -c | xargs)"
}

test_rotation_is_kept_or_the_job_stops() {
  clip flat.mp4
  ff -display_rotation 90 -i flat.mp4 -c copy in.mp4 || ff -i flat.mp4 -c copy -metadata:s:v rotate=90 in.mp4
  regrade enhance in.mp4 out.mov
  same 90 "$(probe out.mov v stream_side_data=rotation)"
  if regrade enhance in.mp4 out.mkv; then
    same 90 "$(probe out.mkv v stream_side_data=rotation)"
  else
    fails rotated regrade enhance in.mp4 out.mkv
  fi
}

test_tracks_chapters_and_metadata_are_kept() {
  local all=stream=codec_name:stream_tags=language:format_tags=title,holiday,creation_time:chapter=start_time:chapter_tags=title
  subtitles
  printf ';FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=9\ntitle=One\n' >chapters.txt
  talkie in.mkv -i words.srt -i chapters.txt -map 0 -map 1 -map 1 -map 2 -c:a:0 flac -c:a:1 mp2 -c:s srt \
    -metadata:s:a:1 language=fra -metadata title='Été' -metadata holiday=yes -metadata creation_time=2020-01-02T03:04:05Z \
    -attach words.srt -metadata:s:t mimetype=text/plain
  regrade enhance in.mkv out.mkv
  intact in.mkv out.mkv
  same "$(probe in.mkv '' $all)" "$(probe out.mkv '' $all)"
  same "$(hash_of in.mkv s -c copy)" "$(hash_of out.mkv s -c copy)"

  fails 'Cannot keep track 4 \(attachment.*--drop-tracks' regrade enhance in.mkv out.mp4
  regrade enhance --drop-tracks --json in.mkv out.mp4 | jq -e '.dropped | length == 1'
  same $'yes\nÉté' "$(probe out.mp4 v format_tags=title,holiday | sort)"
  regrade enhance out.mp4 back.mkv
  same One "$(probe back.mkv v chapter_tags=title)"
  ff -i back.mkv -f srt - | grep Grüße
}

test_timecode_and_cover_art_are_kept() {
  clip in.mov -timecode 01:02:03:04
  regrade enhance in.mov out.mov
  same 01:02:03:04 "$(probe out.mov d stream_tags=timecode)"
  photo cover.png
  clip in.mp4 -i cover.png -map 0 -map 1 -c:v:1 copy -disposition:v:1 attached_pic
  for out in out.mp4 out.mkv; do
    regrade enhance in.mp4 $out
    ff -i $out -map 0:v:1 -c copy -f rawvideo - | cmp - cover.png
  done
}

test_tracks_that_cannot_be_copied_are_converted() {
  subtitles
  talkie in.mkv -i words.srt -map 0 -map 1 -map 2 -c:a wavpack -sample_fmt s16p -c:s srt
  regrade enhance --json in.mkv out.mp4 | jq -e '.converted | length == 2'
  same "$(hash_of in.mkv a)" "$(hash_of out.mp4 a)"
  regrade enhance in.mkv out.webm
  same $'vp9\nopus\nwebvtt' "$(probe out.webm '' stream=codec_name)"
  holds "abs($(ff -i out.webm -ar 48000 -f s16le - | wc -c) / 2 - 48000) < 960"
  ff -i out.webm -f srt - | grep Grüße
}

test_a_gap_in_converted_audio_becomes_silence() {
  talkie in.mkv -af "aselect='not(between(t,0.3,0.6))'" -c:a pcm_s16le
  regrade enhance in.mkv out.webm
  holds "abs($(ff -i out.webm -ar 48000 -f s16le - | wc -c) / 2 - 48000) < 960"
}

test_webm_keeps_its_alpha_and_the_delay_of_its_audio() {
  talkie in.webm -vf "format=yuva420p,geq='p(X,Y)':a=X*2" -cpu-used 8
  regrade enhance --strength 0 in.webm out.webm
  intact in.webm out.webm 0.02 # the header counts the padding of the last packet
  same "$(hash_of in.webm a)" "$(hash_of out.webm a)"
  for name in in out; do ff -c:v libvpx-vp9 -i $name.webm -an -vf alphaextract -c:v ffv1 $name.mkv; done
  holds "$(psnr in.mkv out.mkv) > 40 && $(psnr in.webm out.webm) > 40"
}

test_audio_times_that_repeat_are_mended_and_those_that_jump_back_are_refused() {
  talkie in.mkv -c:a mp2 -bsf:a 'setts=ts=if(eq(N\,5)\,PREV_OUTPTS\,TS)'
  regrade enhance in.mkv out.mp4
  same "$(hash_of in.mkv a -c copy)" "$(hash_of out.mp4 a -c copy)"
  talkie part.mpg -r 25
  cat part.mpg part.mpg >joined.mpg
  fails 'times of track 1 jump back' regrade enhance joined.mpg out.mkv
}

test_a_bare_stream_gets_even_timestamps() {
  clip in.264
  regrade enhance in.264 out.mp4
  intact in.264 out.mp4
  holds "abs($(probe out.mp4 v format=duration) - 1) < 0.002"
}

test_the_codec_is_kept_unless_an_encoder_is_named() {
  clip in.mp4 -c:v libx265 -x265-params log-level=none
  regrade enhance in.mp4 same.mp4
  same hevc "$(probe same.mp4 v stream=codec_name)"
  regrade enhance --encoder libx264 --encoder-options crf=30:profile=baseline in.mp4 out.mp4
  probe out.mp4 v stream=profile | grep Baseline
  fails 'no video encoder "h267".*libavcodec-extra' regrade enhance --encoder h267 in.mp4 x.mp4
  fails 'no option "fast"' regrade enhance --encoder libx264 --encoder-options fast=1 in.mp4 x.mp4
  fails 'cannot hold' regrade enhance --encoder libx264 in.mp4 x.webm
}

test_a_named_bit_rate_or_quantiser_replaces_our_quality() {
  clip in.mkv -c:v ffv1 -pix_fmt yuv420p
  regrade enhance --strength 0 --encoder libx264 --encoder-options qp=0 in.mkv out.mkv
  same "$(hash_of in.mkv v)" "$(hash_of out.mkv v)"
}

test_a_broadcast_starts_at_zero() {
  talkie in.ts -c:v libx264 -output_ts_offset 40000
  regrade enhance in.ts out.mkv
  holds "$(probe out.mkv v format=duration) < 1.2"
}

test_full_range_keeps_its_contrast_in_prores() {
  photo in.png
  ff -i in.png -c:v mjpeg -pix_fmt yuvj422p -q:v 1 in.avi
  regrade enhance --strength 0 --encoder prores_ks in.avi out.mov
  for name in in.avi out.mov; do ff -i $name -frames:v 1 $name.png; done
  holds "$(psnr in.avi.png out.mov.png) > 40"
}

test_converted_audio_is_never_remixed() {
  talkie in.mkv -af 'pan=quad|c0=c0|c2=c0' -c:a wavpack
  regrade enhance in.mkv out.webm
  same quad "$(probe out.webm a stream=channel_layout)"
}

test_a_missing_decoder_is_named() {
  clip in.avi -c:v mpeg4
  LC_ALL=C sed -i s/FMP4/ZZZZ/g in.avi
  fails 'no decoder for track 0 \(ZZZZ\).*libavcodec-extra' regrade enhance in.avi out.mp4
}

test_hdr_is_refused() {
  clip pq.mp4 -pix_fmt yuv420p10le -color_trc smpte2084
  clip hlg.mkv -pix_fmt yuv420p10le -color_trc arib-std-b67
  fails 'HDR \(PQ\)' regrade enhance pq.mp4 out.mp4
  fails 'HDR \(HLG\)' regrade unfilter hlg.mkv out.mp4
}

test_unfilter_knows_the_look_from_the_first_frame_and_follows_a_change() {
  ff -i "$dog" -an -vf fps=10,scale=160:90,loop=1:15,setpts=N/10/TB clean.mp4
  # The opposite of the model's own inverse is close to the look, whatever the weights.
  regrade inspect --task unfilter --look nashville --save-grade inverse.json clean.mp4
  jq '(.[] | arrays | .. | numbers) |= -.' inverse.json >look.json
  regrade enhance --grade-file look.json clean.mp4 faded.mp4
  ff -i faded.mp4 -vf fade=in:2:3 from-black.mp4
  regrade unfilter --json from-black.mp4 sampled.mp4 | jq -e '.looks[0].look != "none"'
  regrade unfilter --json --look-hint auto from-black.mp4 unsampled.mp4 | jq -e '.looks[0].look == "none"'
  ff -i clean.mp4 -i faded.mp4 -i faded.mp4 -lavfi concat=3 changing.mp4
  regrade unfilter --json changing.mp4 out.mp4 | jq -e '.looks | .[0].look == "none" and .[1].time >= 3'
  regrade unfilter --force changing.mp4 out.mp4 2>&1 | grep 'look: none (.*), then .* from'
}

run_tests
