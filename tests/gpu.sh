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

nvidia-smi --query-gpu=name,driver_version --format=csv,noheader
printf '\n| Check | Result |\n|---|---|\n'
check 'Elements and render' "$build/tests/test-cuda"
check 'Trainer' "$build/tests/test-gradients" -p /gradients/cuda-agrees
for tool in memcheck racecheck synccheck initcheck; do
  check "compute-sanitizer $tool" compute-sanitizer --tool "$tool" --error-exitcode 1 \
    --report-api-errors no "$build/tests/test-cuda" -p /cuda/render-is-within-one-level \
    -p /cuda/detection-matches-the-cpu -p /cuda/shared-cuda-memory-is-not-written
done
echo
"$build/tests/bench/bench-gpu"
exit $failed
