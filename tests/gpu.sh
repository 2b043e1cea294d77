#!/usr/bin/env bash
# Runs the GPU tests, compute-sanitizer and the GPU benchmark from a finished build.
#
#   tests/gpu.sh [BUILD]
set -euo pipefail
build=$(cd "${1:-build}" && pwd)
export GST_PLUGIN_PATH=$build/gst REGRADE_MODULE_PATH=$build/engine
export LD_LIBRARY_PATH=$build/engine${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
failed=0

# Here a skipped test is a failed one.
check() {
  local name=$1 log
  shift
  if log=$("$@" 2>&1) && ! grep -q '# SKIP' <<<"$log"; then
    echo "| $name | $(grep -c '^ok' <<<"$log") passed |"
  else
    echo "| $name | FAILED |"
    tail -n 25 <<<"$log" >&2
    failed=1
  fi
}

# A library that cannot be loaded stands in for a missing cuDNN.
without_cudnn() {
  local folder log
  folder=$(mktemp -d)
  touch "$folder/libcudnn.so.9"
  log=$(LD_LIBRARY_PATH=$folder:$LD_LIBRARY_PATH gst-launch-1.0 videotestsrc num-buffers=3 ! \
    video/x-raw,width=3840,height=2160 ! cairunfilter look=sutro ! fakesink 2>&1)
  rm -r "$folder"
  [[ $log == *'Got EOS'* && $(grep -c 'WARNING.*cuDNN.*CPU' <<<"$log") == 1 ]] && echo ok
}

nvidia-smi --query-gpu=name,driver_version --format=csv,noheader
printf '\n| Check | Result |\n|---|---|\n'
check 'Elements and render' "$build/tests/test-cuda"
check 'Trainer' "$build/tests/test-gradients" -p /gradients/cuda-agrees
check 'Fallback without cuDNN' without_cudnn
check "The papers' networks" "$build/tests/test-papers-cuda"
check 'Their trainer' "$build/tests/test-picture-gradients" -p /picture-gradients/cuda-agrees
# GStreamer's downloads read the padding of rows, which nothing writes, so only kernels are checked.
for tool in memcheck racecheck synccheck initcheck; do
  check "compute-sanitizer $tool" compute-sanitizer --tool "$tool" --error-exitcode 1 \
    --report-api-errors no --check-api-memory-access no \
    "$build/tests/test-cuda" -p /cuda/render-is-within-one-level \
    -p /cuda/detection-matches-the-cpu -p /cuda/shared-cuda-memory-is-not-written
done
echo
"$build/tests/bench/bench-gpu"
echo
"$build/tests/bench/bench-papers-gpu"
exit $failed
