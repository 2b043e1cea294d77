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
  local status=0 template prefix=$PWD/build-arm/toolchain
  local arm_gcc=("$prefix/bin/aarch64-conda-linux-gnu-gcc" -std=c23 -O2 -Wall -Werror -Wno-psabi)
  [[ $(uname -m) == x86_64 ]] || { skip 'other CPUs are emulated only on x86-64' && return; }
  need qemu-user
  suite build --wrapper 'qemu-x86_64 -cpu Nehalem' --suite portable --timeout-multiplier 4

  # Debian 12's cross compiler has no C23, and conda-forge's newest is GCC 15.
  from_conda_forge "$prefix" 'gcc_impl_linux-aarch64>=15' || return 0
  for template in cpu_tmpl {denoise,layers}/cpu_tmpl; do
    "${arm_gcc[@]}" -D_GNU_SOURCE -c -DRG_TARGET=baseline -DRG_LANES_BASELINE \
      "kernels/$template.c" -o "build-arm/${template/\//-}.o"
  done
  "${arm_gcc[@]}" -D_GNU_SOURCE -static -I. -DRG_TARGET=scalar \
    kernels/{cpu_tmpl,denoise/{cpu_tmpl,measure,plan},layers/cpu_tmpl,cpu,pixel/layout}.c \
    tests/kernels/test_render.c tests/support/reference.c \
    build-arm/*cpu_tmpl.o -lm -o build-arm/test-render
  qemu-aarch64 build-arm/test-render | tee build-arm/log || status=$?
  count build-arm/log $status
}

# from_conda_forge PREFIX PACKAGE...: fails, and counts a skip, if they cannot be had.
from_conda_forge() {
  local prefix=$1
  shift
  command -v micromamba >/dev/null || { skip "testing with $1 needs micromamba" && return 1; }
  [[ -d $prefix/conda-meta ]] || micromamba create -q -y -p "$prefix" -c conda-forge "$@" ||
    { skip "$1 could not be fetched" && return 1; }
}

has_emulator() {
  [[ -f build/tests/emulator/libcuda.so.1 ]] || { skip "testing with $1 needs CUDA" && return 1; }
}

# From 1.24 on, CUDA memory carries a stream. The elements run on it as they were built, and as
# built against its own headers.
with_newer_gstreamer() {
  local prefix=$PWD/build-gstreamer plugins status
  has_emulator 'a newer GStreamer' || return 0
  from_conda_forge "$prefix" 'gstreamer>=1.26' gst-plugins-base gst-plugins-bad || return 0
  mkdir -p "$prefix/rebuilt"
  # shellcheck disable=SC2046
  gcc -shared -fPIC -O1 -Wall -Werror -Iengine -DGST_USE_UNSTABLE_API -DPACKAGE='"regrade"' -DVERSION='"0"' \
    $(printf -- '-isystem %s ' "$prefix"/{include/{gstreamer-1.0,glib-2.0},lib/{glib-2.0,gstreamer-1.0}/include}) \
    -isystem "$(dirname "$(command -v nvcc || echo /usr/local/cuda/bin/nvcc)")/../include" \
    $(git ls-files 'gst/*.c' ':!*_none.c' ':!gst/camera') -Lbuild/engine -lregrade -L"$prefix/lib" \
    -lgst{cuda,video,base,reamer}-1.0 -o "$prefix/rebuilt/libgstregrade.so"
  for plugins in "$PWD/build/gst" "$prefix/rebuilt"; do
    status=0
    rm -f "$prefix/registry.bin"
    LD_LIBRARY_PATH=$PWD/build/tests/emulator:$PWD/build/engine:$prefix/lib GST_PLUGIN_PATH=$plugins \
      GST_REGISTRY=$prefix/registry.bin REGRADE_NEEDS_GPU=1 REGRADE_MODULE_PATH=$PWD/build/engine \
      build/tests/test-cuda -r /cuda/cuda-memory/made-up | tee "$prefix/log" || status=$?
    count "$prefix/log" $status
  done
}

# The video networks, built with the oldest toolkit that can be had and with no cuDNN.
with_cuda_12() {
  local prefix=$PWD/build-toolkit
  has_emulator 'CUDA 12' || return 0
  from_conda_forge "$prefix" cuda-version=12.2 cuda-nvcc-tools cuda-nvcc-dev_linux-64 cuda-cudart-dev \
    cuda-driver-dev || return 0
  PATH=$prefix/bin:$PATH build build-cuda12 "${checked[@]}" -Dcuda=enabled -Dcudnn=disabled -Db_sanitize=address,undefined
  suite build-cuda12 emulated-{checks,counts,device,faults,reach}
}

when_installed() {
  local status=0
  need debhelper git man-db xz-utils
  tests/package.sh build | tee build/package.log || status=$?
  count build/package.log $status
}

need ffmpeg forensics-samples-files icc-profiles-free jq libgstrtspserver-1.0-dev libimage-exiftool-perl parallel \
  pipewire-bin wireplumber tmux xvfb
build build -Dwerror=true
suite build
if [[ $1 == --all ]]; then
  suite build --setup leaks
  checked=(-Dcli=disabled -Dwerror=true -Dbuildtype=debugoptimized -Doptimization=1 -Db_lundef=false)
  # These also show that the project builds with no CUDA.
  build build-asan "${checked[@]}" -Dcuda=disabled -Db_sanitize=address,undefined
  suite build-asan --no-suite programs --timeout-multiplier 2
  build build-tsan "${checked[@]}" -Dcuda=disabled -Db_sanitize=thread
  suite build-tsan --suite threads
  when_installed
  on_other_cpus
  with_newer_gstreamer
  with_cuda_12
fi
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
