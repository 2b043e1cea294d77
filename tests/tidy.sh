#!/usr/bin/env bash
# Runs clang-tidy on every C file that a build compiles.
#
#   tests/tidy.sh BUILD [FILE...]
set -euo pipefail
build=$1
shift
files=("$@")
((${#files[@]})) || mapfile -t files < <(git ls-files '*.c' '*.cpp')
for file in "${files[@]}"; do
  ! grep -qF "\"../$file\"" "$build/compile_commands.json" || printf '%s\0' "$file"
done | xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 --quiet -p "$build" 2>&1 | { grep -v 'warnings\? generated' || true; }
