#!/usr/bin/env bash
# libregrade as a developer meets it, through pkg-config.
# shellcheck source=tests/programs/media.sh
source "$(dirname "$0")/media.sh"

test_the_example_gives_what_the_command_gives() {
  # shellcheck disable=SC2046
  cc -std=c11 -Wall -Werror "$root/examples/pipe.c" $(pkg-config --cflags --libs regrade) -o pipe
  (($(wc -l <"$root/examples/pipe.c") < 60))
  ldd pipe | grep -c libgst && false
  photo in.png -pix_fmt rgb24
  ff -i in.png -f rawvideo - | ./pipe 320 180 | ff -f rawvideo -pix_fmt rgb24 -s 320x180 -i - example.png
  regrade enhance in.png command.png
  holds "$(psnr example.png command.png) > 50 && $(psnr example.png in.png) < 35"
  fails 'cut short' ./pipe 320 180 <<<short
}

test_the_command_needs_no_gstreamer() {
  same libregrade "$(ldd "$(command -v regrade)" | grep -oE '^\s*lib(gst|regrade)' | xargs)"
}

test_the_library_exports_its_header_and_no_more() {
  local folder
  folder=$(pkg-config --libs-only-L regrade | awk '{ print substr($1, 3) }')
  same "$(grep -oP '^REGRADE_API .*?\K\bregrade_\w+' "$root/engine/regrade.h" | sort)" \
    "$(nm -D --defined-only "$folder/libregrade.so" | awk '{ print $3 }' | sort)"
}

run_tests
