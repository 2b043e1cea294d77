#!/usr/bin/env bash
# Runs the GPU tests, compute-sanitizer and the GPU benchmark from a finished build.
#
#   tests/gpu.sh [BUILD]
set -euo pipefail
build=$(cd "${1:-build}" && pwd)
export GST_PLUGIN_PATH=$build/gst REGRADE_MODULE_PATH=$build/engine PATH=$PATH:/usr/local/cuda/bin
export LD_LIBRARY_PATH=$build/engine${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export REGRADE_NEEDS_GPU=1
failed=0

check() {
  local name=$1 log
  shift
  if log=$("$@" 2>&1); then
    echo "| $name | $(grep '^ok' <<<"$log" | grep -vc '# SKIP') passed, $(grep -c '# SKIP' <<<"$log") skipped |"
  else
    echo "| $name | FAILED |"
    tail -n 25 <<<"$log" >&2
    failed=1
  fi
}

nvidia-smi --query-gpu=name,driver_version --format=csv,noheader
printf '\n| Check | Result |\n|---|---|\n'
check 'Elements and render' "$build/tests/test-cuda"
check 'Library on CUDA memory' "$build/tests/emulator/test-device"
if [[ -f $build/engine/libregrade-cudnn.so ]]; then
  check 'Trainer' "$build/tests/test-gradients" -p /gradients/cuda-agrees
  check "The papers' networks" "$build/tests/test-papers-cuda"
  check 'Their trainer' "$build/tests/test-picture-gradients" -p /picture-gradients/cuda-agrees
else
  echo "| The trainer and the papers' networks | Skipped: built without cuDNN |"
fi
if command -v compute-sanitizer >/dev/null; then
  # Whole frames are copied with the padding of their rows, which nothing writes.
  for tool in memcheck racecheck synccheck initcheck; do
    check "compute-sanitizer $tool" compute-sanitizer --tool "$tool" --error-exitcode 1 \
      --report-api-errors no --check-api-memory-access no "$build/tests/emulator/test-device"
  done
else
  echo '| compute-sanitizer | Skipped: it is not installed |'
fi
echo
"$build/tests/bench/bench-gpu"
echo
[[ ! -f $build/engine/libregrade-cudnn.so ]] || "$build/tests/bench/bench-papers-gpu"
exit $failed
