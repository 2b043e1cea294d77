# What the scripts here share. A test is a function that fails when any command in it does.
# shellcheck shell=bash

# shellcheck disable=SC2034
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export LC_ALL=C.UTF-8
checks=0 failures=0

# check NAME COMMAND...: runs the command in an empty folder, and prints a line of TAP.
check() {
  local name=$1 status
  shift
  mkdir "$scratch/$((++checks))"
  (
    cd "$scratch/$checks" || exit
    set -eEu -o pipefail
    trap 'echo "${BASH_SOURCE[0]}:$LINENO: failed: $BASH_COMMAND"' ERR
    "$@"
  ) >"$scratch/log" 2>&1 </dev/null
  status=$?
  if ((status == 0)); then
    echo "ok $checks - $name"
    grep '^# ' "$scratch/log"
  else
    echo "not ok $checks - $name"
    sed 's/^/# /' "$scratch/log"
    failures=$((failures + 1))
  fi
}

finish() {
  echo "1..$checks"
  exit $((failures > 0))
}

# Runs the script's test_ functions, or only those whose names contain $ONLY.
run_tests() {
  local test name
  for test in $(compgen -A function test_); do
    name=${test#test_}
    [[ $test != *"${ONLY:-}"* ]] || check "${name//_/ }" "$test"
  done
  finish
}

same() {
  [[ $1 == "$2" ]] || { diff <(echo "$1") <(echo "$2") | head -n 20 >&2 && false; }
}

# holds EXPRESSION: for arithmetic with fractions.
holds() {
  awk "function abs(x) { return x < 0 ? -x : x } BEGIN { inf = 1e9; exit !($1) }" ||
    { echo "Not true: $1" >&2 && false; }
}

# fails PATTERN COMMAND...: it must fail, say this, and leave the folder as it was.
fails() {
  local pattern=$1 before said status=0
  shift
  before=$(find . -type f -exec cksum {} + | sort)
  said=$("$@" 2>&1) || status=$?
  echo "$said"
  ((status == 1 || status == 2))
  grep -qE -- "$pattern" <<<"$said"
  same "$before" "$(find . -type f -exec cksum {} + | sort)"
}
