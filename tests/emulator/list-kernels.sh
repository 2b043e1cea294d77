#!/usr/bin/env bash
# Prints KERNEL(name, launch bounds...) for each kernel of a .cu file, once its macros are expanded.
#
#   list-kernels.sh COMPILER ARGUMENT... SOURCE
set -euo pipefail
"${@:1:$#-1}" -E -P -x c++ -DLISTING_KERNELS -include "$(dirname "$0")/intrinsics.h" "${@: -1}" | tr -s '\n ' ' ' |
  grep -oP '__global__ void (__launch_bounds__\([^)]*\) )?\w+' |
  sed -E 's/__global__ void (__launch_bounds__\((.*)\) )?(\w+)/KERNEL(\3, \2)/; s/, \)$/)/'
