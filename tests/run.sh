# The body of `./dev test`, whose functions it uses.
# shellcheck shell=bash

passed=0 failed=0 skipped=0

# count LOG STATUS: adds up the TAP lines in a log. A crash counts even if it printed nothing.
count() {
  local failures skips
  failures=$(grep -cE '^(not ok|Bail out)' "$1" || true)
  skips=$(grep -cE '^ok .*# SKIP' "$1" || true)
  passed=$((passed + $(grep -cE '^ok ' "$1" || true) - skips))
  skipped=$((skipped + skips))
  failed=$((failed + (failures || !$2 ? failures : 1)))
}

# suite FOLDER [MESON TEST ARGUMENT...]
suite() {
  local folder=$1 status=0
  shift
  rm -f "$folder"/meson-logs/testlog*.txt # its name depends on the arguments
  meson test -C "$folder" --no-rebuild --print-errorlogs "$@" || status=$?
  count "$folder"/meson-logs/testlog*.txt $status
}

skip() {
  echo "Skipped: $1"
  skipped=$((skipped + 1))
}

on_other_cpus() {
  local status=0
  [[ $(uname -m) == x86_64 ]] || { skip 'other CPUs are emulated only on x86-64' && return; }
  need qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
  suite build --wrapper 'qemu-x86_64 -cpu Nehalem' --suite portable --timeout-multiplier 4

  mkdir -p build-arm
  aarch64-linux-gnu-gcc -O2 -Wall -Werror -c -DRG_TARGET=baseline -DRG_LANES_BASELINE kernels/cpu_tmpl.c -o build-arm/baseline.o
  aarch64-linux-gnu-gcc -O2 -Wall -Werror -static -I. -DRG_TARGET=scalar kernels/{cpu_tmpl,cpu,layout}.c \
    tests/test_render.c tests/support/reference.c build-arm/baseline.o -lm -o build-arm/test-render
  qemu-aarch64 build-arm/test-render | tee build-arm/log || status=$?
  count build-arm/log $status
}

# The glue has other code for GStreamer 1.24 and later, which conda-forge's headers compile.
with_newer_gstreamer() {
  local prefix=$PWD/build-gstreamer cuda status=0
  cuda=$(dirname "$(command -v nvcc || echo /nonexistent/nvcc)")/../include
  [[ -f $cuda/cuda.h ]] && command -v micromamba >/dev/null ||
    { skip 'compiling for GStreamer 1.26 needs CUDA and micromamba' && return; }
  [[ -d $prefix/include/gstreamer-1.0/gst/cuda ]] ||
    micromamba create -q -y -p "$prefix" -c conda-forge 'gstreamer>=1.26' gst-plugins-base gst-plugins-bad ||
    { skip 'GStreamer 1.26 could not be fetched' && return; }
  gcc -fsyntax-only -Wall -Werror -Iengine -isystem "$cuda" -DGST_USE_UNSTABLE_API -DPACKAGE='""' -DVERSION='""' \
    -isystem "$prefix/include/gstreamer-1.0" -isystem "$prefix/include/glib-2.0" \
    -isystem "$prefix/lib/glib-2.0/include" -isystem "$prefix/lib/gstreamer-1.0/include" gst/*.c || status=$?
  passed=$((passed + !status)) failed=$((failed + !!status))
}

when_installed() {
  local status=0
  need debhelper git man-db xz-utils
  tests/package.sh build | tee build/package.log || status=$?
  count build/package.log $status
}

need ffmpeg forensics-samples-files icc-profiles-free jq libgstrtspserver-1.0-dev libimage-exiftool-perl parallel
build build -Dwerror=true
suite build
if [[ $1 == --all ]]; then
  suite build --setup leaks
  # These also show that the project builds with no CUDA.
  checked=(-Dcuda=disabled -Dcli=disabled -Dwerror=true -Dbuildtype=debugoptimized -Doptimization=1 -Db_lundef=false)
  build build-asan "${checked[@]}" -Db_sanitize=address,undefined
  suite build-asan --no-suite programs
  build build-tsan "${checked[@]}" -Db_sanitize=thread
  suite build-tsan --suite threads
  when_installed
  on_other_cpus
  with_newer_gstreamer
fi
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
