#!/usr/bin/env bash
# Spreads a library of videos and photos over GPUs and machines with GNU parallel.
#
#   [GPUS=N] [MACHINES=LIST] examples/library.sh enhance|unfilter IN OUT [OPTION...]
#
# GPUS      how many each machine has; each then gets two jobs, so that it works while one reads
# MACHINES  ssh logins with commas between them, where ":" is this machine. Each needs regrade, bash, and
#           IN and OUT at the same paths, as on NFS.
#
# Prints a line of JSON for each file. Run it again to do only what is missing.
set -euo pipefail
(($# >= 3)) || { sed -n '2,10s/^# \?//p' "$0" && exit 2; }
task=$1 in=$(realpath -e -- "$2") out=$(realpath -m -- "$3") gpus=${GPUS:-0}
shift 3
export unwritable='h?26[45]|3gp|avi|dv|flv|hevc|m2ts|mpe?g|mts|mxf|ogv|ts|vob|wmv|y4m' # these become Matroska

# one SLOT GPUS NAME IN OUT COMMAND...
one() {
  local output=$5/$3
  [[ ${3,,} =~ \.($unwritable)$ ]] && output+=.mkv
  [[ -e $output ]] && return
  (($2)) && export CUDA_VISIBLE_DEVICES=$(($1 % $2))
  mkdir -p "${output%/*}" && "${@:6}" --json -- "$4/$3" "$output"
}
export -f one

((gpus)) && set -- --backend cuda "$@"
mkdir -p "$out"
find "$in" -mindepth 1 \( -samefile "$out" -o -name '.*' \) -prune -o -type f -regextype egrep \
  -iregex ".*\.(mp4|m4v|mov|mkv|webm|$unwritable|jpe?g|png|tiff?|webp)" -printf '%P\0' |
  PARALLEL_SHELL=bash parallel --null --quote --env one --env unwritable --sshlogin "${MACHINES:-:}" --jobs $((gpus ? 2 * gpus : 2)) \
    one '{%}' "$gpus" '{}' "$in" "$out" regrade "$task" "$@"
