#!/usr/bin/env bash
# Whole programs on the emulated GPU.
#
#   programs.sh CUDA-EXAMPLE
# shellcheck source=tests/programs/media.sh
source "$(dirname "$0")/../../programs/media.sh"
example=$(realpath "$1")

test_the_cuda_example_agrees_with_the_cpu() {
  "$example"
}

test_only_one_module_needs_cudnn() {
  readelf -d "$REGRADE_MODULE_PATH"/libregrade{,-cuda,-train-cuda}.so >needs
  grep libcuda.so.1 needs
  grep libcudnn needs && false
  true
}

test_a_photo_starts_no_gpu() {
  photo in.jpg -s 4000x3000
  REGRADE_EMULATOR_TRACE=1 regrade enhance in.jpg auto.jpg 2>calls
  REGRADE_EMULATOR_TRACE=1 regrade enhance --backend cuda in.jpg asked.jpg 2>>calls
  grep cuInit calls && false
  cmp auto.jpg asked.jpg
}

test_the_command_takes_a_clip_through_cuda() {
  ff -i "$dog" -an -frames:v 8 -vf scale=160:90,lutyuv=y=val*0.6 -c:v ffv1 in.mkv
  REGRADE_EMULATOR_TRACE=1 regrade enhance --backend cuda --encoder ffv1 in.mkv gpu.mkv 2>calls
  grep -q cuInit calls
  regrade enhance --backend cpu --encoder ffv1 in.mkv cpu.mkv
  holds "$(psnr gpu.mkv cpu.mkv) > 60 && $(psnr gpu.mkv in.mkv) < 40"
}

run_tests
