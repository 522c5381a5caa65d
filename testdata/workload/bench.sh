#!/usr/bin/env bash
# Usage: bench.sh G1REFINE REVISION MEGABYTES ROUNDS
#
# Builds large inputs, and times G1REFINE on each beside a build of REVISION and any other tool that
# does a like job. It prints a Markdown table. MEGABYTES sets the size of every input: with 1000, a
# plain log has 1 GB, and a batch 20,000 logs.
set -euo pipefail
g1refine=$(realpath "$1")
revision=$2
bytes=$(($3 * 1000000))
rounds=$4
workload=$(cd "$(dirname "$0")" && pwd)
testdata=$workload/..

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git -C "$workload/../.." archive --prefix release/ "$revision" | tar -xC "$scratch"
cd "$scratch"
make -sC release build

# grow BYTES [NOISE] lengthens the log on stdin. NOISE lines of an application precede each line.
grow() { mawk -v size="$1" -v noise="${2:-0}" -f "$workload/grow.awk"; }
dense() { grep -E 'refine|gc,init|\[gc ' "$testdata/releases/jdk17-with-8277814.log" | grow "$@"; }
sparse() { grow "$@" <"$testdata/releases/jdk21.log"; }

# save FILE writes stdin in large blocks. Linux then caches the file in large pages, as it does one
# that it has read from disk. In small pages, a file takes rg twice as long to map.
save() { dd of="$1" bs=1M iflag=fullblock status=none; }

as_docker_json() { mawk '{ print "{\"log\":\"" $0 "\\n\",\"stream\":\"stdout\",\"time\":\"2026-03-05T09:00:00Z\"}" }'; }
with_random_ids() {
  mawk '{ printf "{\"id\":\"%08x-%08x-%08x\",\"timestamp\":\"2026-03-05T09:00:00Z\",\"message\":\"%s\"}\n",
    rand() * 2^31, rand() * 2^31, rand() * 2^31, $0 }'
}

# make_logs COUNT fills the directory "logs" with links to one short log, a hundred to a directory.
short_log=$testdata/scenarios/jdk21-pause-percent-1.log
make_logs() {
  rm -rf logs
  mkdir -p logs/0
  for i in $(seq "$(($1 < 100 ? $1 : 100))"); do cp "$short_log" "logs/0/test$i.log"; done
  for i in $(seq "$(($1 / 100 - 1))"); do cp -Rl logs/0 "logs/$i"; done
}

# median FILE COLUMN prints the median of a column of times: 1 is seconds, 2 CPU seconds, 3 peak MB.
median() {
  mawk -v column="$2" '{ value[1] = $1; value[2] = $2 + $3; value[3] = $4 / 1000; print value[column] }' "$1" |
    sort -g | sed -n "$((rounds / 2 + 1))p"
}

# row INPUT ARGUMENTS [PEER_NAME PEER_COMMAND]... prints one row of the table. The commands take
# turns, so that a noisy machine slows them all alike.
row() {
  local input=$1 arguments=$2 names=(this release) commands=("'$g1refine' $2" "release/bin/g1refine $2") i
  shift 2
  while (($#)); do
    names+=("$1")
    commands+=("$2")
    shift 2
  done
  rm -f times.*
  sync
  for _ in $(seq "$rounds"); do
    for i in "${!commands[@]}"; do
      rm -rf out
      if ! env time -f '%e %U %S %M' -ao "times.$i" sh -c "exec ${commands[i]}" >/dev/null 2>errors; then
        cat errors >&2
        exit 1
      fi
    done
  done
  printf '| %s | `%s` ' "$input" "$arguments"
  for i in 0 1; do
    printf '| %.2f | %.2f | %.0f ' "$(median "times.$i" 1)" "$(median "times.$i" 2)" "$(median "times.$i" 3)"
  done
  printf '|'
  for ((i = 2; i < ${#commands[@]}; i++)); do
    printf ' %s %.2f s;' "${names[i]}" "$(median "times.$i" 1)"
  done
  echo ' |'
}

# rg writes to a file, because it stops at the first match when its output is /dev/null.
searchers=(mawk "mawk -f '$workload/baseline.awk' gc.log" rg "rg -c 'Deactivated worker' gc.log >count")

echo "$(nproc) cores, median of $rounds rounds. The second three figures are those of $revision."
echo
echo '| Input | Command | Seconds | CPU seconds | Peak MB | Seconds | CPU seconds | Peak MB | Other tools |'
echo '|:--|:--|--:|--:|--:|--:|--:|--:|:--|'

dense "$bytes" | save gc.log
row "dense, $3 MB" 'summary gc.log' "${searchers[@]}"
for arguments in 'summary --jobs 1' events 'plot -o rate.png' 'report -o report.html'; do
  row "dense, $3 MB" "$arguments gc.log"
done
gzip -1 gc.log
row "dense, $3 MB, gzip" 'summary gc.log.gz' gzip 'gzip -dc gc.log.gz'

sparse "$bytes" | save gc.log
row "sparse, $3 MB" 'summary gc.log' "${searchers[@]}"
row "sparse, $3 MB" 'pauses gc.log'
sparse "$bytes" 20 | save gc.log
row "amid application text, $3 MB" 'summary gc.log' "${searchers[@]}"

sparse $((bytes / 5)) | as_docker_json | save gc.log
row "Docker's JSON, $(du -m --apparent-size -B1000000 gc.log | cut -f1) MB" 'summary gc.log'
sparse $((bytes / 5)) | with_random_ids | save gc.log
row "JSON with random ids, $(du -m --apparent-size -B1000000 gc.log | cut -f1) MB" 'summary gc.log'

sparse $((bytes / 10)) >gc.log
xz -k -1 -T1 gc.log
row "sparse, $(($3 / 10)) MB, xz" 'summary gc.log.xz' xz 'xz -dc gc.log.xz'
bzip2 gc.log
row "sparse, $(($3 / 10)) MB, bzip2" 'summary gc.log.bz2' bzip2 'bzip2 -dc gc.log.bz2'

runs=$(($3 * 10))
mawk -v runs="$runs" '{ lines[NR] = $0 }
  END {
    for (pid = 10000; pid < 10000 + runs; pid++) for (i = 1; i <= NR; i++) {
      end = index(lines[i], "]")
      print substr(lines[i], 1, end) "[" pid "][" pid "]" substr(lines[i], end + 1)
    }
  }' "$short_log" | save gc.log
row "$runs runs in one file" 'summary gc.log'
row "$runs runs in one file" 'summary --format json gc.log'
rm gc.log*

logs=$(($3 / 2))
make_logs "$logs"
row "$logs short logs" 'batch -o out logs'
logs=$(($3 * 20))
make_logs "$logs"
row "$logs short logs" 'batch --no-pages -o out logs'
"$g1refine" summary --quiet --format json logs >saved.json
cp saved.json other.json
row "$logs short logs" 'check --baseline saved.json logs'
row "two results of $logs runs" 'compare saved.json other.json'

echo
for size in $((bytes / 10)) $((bytes * 5)); do
  sparse "$size" | env time -f "summary of $((size / 1000000)) MB, piped, peaks at %M KB." "$g1refine" summary - >/dev/null
done
