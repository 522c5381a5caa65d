#!/usr/bin/env bash
# Usage: bench.sh G1REFINE REVISION MEGABYTES ROUNDS
# Builds large logs, and times g1refine on them beside a build of REVISION, mawk and rg.
set -euo pipefail
g1refine=$(realpath "$1") revision=$2 size=$(($3 * 1000000)) rounds=$4
workload=$(cd "$(dirname "$0")" && pwd) && logs=$workload/..
scratch=$(mktemp -d) && trap 'rm -rf "$scratch"' EXIT
git -C "$workload/../.." archive --prefix release/ "$revision" | tar -xC "$scratch"
cd "$scratch" && make -sC release build

grow() { mawk -v size="$size" -v noise="${1:-0}" -f "$workload/grow.awk"; }
dense() { grep -E 'refine|gc,init|\[gc ' "$logs/releases/jdk17-with-8277814.log" | grow; }
sparse() { grow "$@" <"$logs/releases/jdk21.log"; }
median() { sort -n "$1" | sed -n "$((rounds / 2 + 1))s/ .*//p"; }

# row NAME ARGUMENTS [PEER...] times the commands in turns, so that a noisy machine slows all alike.
row() {
  local commands=("'$g1refine' $2" "release/bin/g1refine $2" "${@:3}") i
  rm -f times.* && sync
  for _ in $(seq "$rounds"); do
    for i in "${!commands[@]}"; do
      rm -rf out
      env time -f '%e %M' -ao "times.$i" sh -c "exec ${commands[i]} input" >/dev/null 2>errors || { cat errors >&2; exit 1; }
    done
  done
  printf '| %s | `%s` | %s | %d |' "$1" "$2" "$(median times.0)" $(($(sort -nk2 times.0 | sed -n '$s/.* //p') / 1000))
  for ((i = 1; i < ${#commands[@]}; i++)); do
    mawk "BEGIN { printf \" %.2f |\", $(median "times.$i") / $(median times.0) }"
  done
  echo
}
peers=("mawk -f '$workload/baseline.awk'" "rg -c 'Deactivated worker' >count") # to /dev/null, rg would stop at the first

echo "$3 MB a log, $(nproc) cores, median of $rounds rounds."
echo "| Input | Command | Seconds | Peak MB | Against $revision | Against mawk | Against \`rg -c\` |"
dense >input && row dense summary "${peers[@]}"
for command in 'summary --jobs 1' events 'plot -o rate.png' 'report -o report.html'; do row dense "$command"; done
dense | gzip >input && row 'dense, gzip' summary
sparse >input && row sparse summary "${peers[@]}"
grep -v refine "$logs/releases/jdk21.log" | grow >input && row 'sparse, no refinement lines' pauses
sparse 20 >input && row 'amid application text' summary "${peers[@]}"

short=$logs/scenarios/jdk21-pause-percent-1.log runs=$((size / 100000)) # of 97 KB
for pid in $(seq 10000 $((9999 + runs))); do sed "s/s]\[/s][$pid][$pid][/" "$short"; done >input
row "$runs runs in one file" summary
rm input
for run in $(seq "$runs"); do install -Dm644 "$short" "input/$((run / 100))/test$run.log"; done
row "$runs short logs" 'batch --no-pages -o out'

for size in $((size / 10)) $((size * 5)); do
  sparse | env time -f "summary of $((size / 1000000)) MB, piped, peaks at %M KB" "$g1refine" summary - >/dev/null
done
