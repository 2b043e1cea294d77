# The body of `./dev fuzz`, whose functions it uses.
# shellcheck shell=bash

need clang-22 libclang-rt-22-dev
CC=clang-22 build build-fuzz -Dfuzzers=true -Dcuda=disabled -Dcli=disabled -Dbuildtype=debug -Doptimization=1 \
  -Db_sanitize=address,undefined -Db_lundef=false -Dc_args=-fsanitize=fuzzer-no-link

corpus=build-fuzz/corpus
mkdir -p $corpus/{cube,grade,model}
printf 'TITLE "a"\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1 1 1\nLUT_3D_INPUT_RANGE 0 1\nLUT_3D_SIZE 2\n' >$corpus/cube/seed
printf '%s 0.5 1e-2 # a\r\n' 0 1 0 1 0 1 0 1 >>$corpus/cube/seed
cp examples/faded.json $corpus/grade/
echo '{"regrade-grade": 1, "filters": {"amount": 1, "elliptical": [{"scale": [1, 1, 1]}, {"angle": 2}, {}]}}' >$corpus/grade/seed
for model in models/*.safetensors; do
  length=$(($(od -An -N8 -tu8 "$model")))
  head -c $((length + 2000)) "$model" >"$corpus/model/$(basename "$model")"
  head -c $((length + 8)) "$model" | tail -c "$length" >"$corpus/model/$(basename "$model").json"
done

fuzzers=()
for name in cube grade model; do
  G_DEBUG=fatal-criticals G_SLICE=always-malloc UBSAN_OPTIONS=halt_on_error=1 \
    "build-fuzz/tests/fuzz/fuzz-$name" -max_total_time="$1" -timeout=30 -rss_limit_mb=1024 \
    -malloc_limit_mb=64 -verbosity=0 -print_final_stats=1 -artifact_prefix=build-fuzz/ \
    "$corpus/$name" 2>&1 | sed "s/^/$name: /" &
  fuzzers+=($!)
done
for fuzzer in "${fuzzers[@]}"; do
  wait "$fuzzer"
done
