#!/usr/bin/env bash
# Tries every step that a plan can give, on four workloads. "make remedies" runs it; docs/remedies.md has the results.
# Usage: remedies.sh G1REFINE DIR JAVA...    Run it again to go on, or with more RUNS.
set -euo pipefail
g1refine=$1 out=$2
shift 2
workloads=$(dirname "$0")
jars=$(printf '%s:' /usr/share/java/{caffeine,hsqldb,h2,lucene-core-*}.jar)

mkdir -p "$out"
javac --release 9 -cp "$jars" -d "$out" "$workloads"/{Churn,App}.java
sed s/600000/80000/ "$workloads/h2-load.sql" >"$out/h2.sql"

# experiment NAME HEAP TUNE-OPTION... -- JAVA-ARGUMENT...
experiment() {
  local name=$1 heap=$2 options=()
  shift 2
  while [[ $1 != -- ]]; do options+=("$1") && shift; done
  shift
  printf '\n## %s, JDK %s\n\n' "$name" "$release"
  "$g1refine" tune -o "$out/$name-$release" --runs "${RUNS:-4}" "${options[@]}" -- \
    "$java" -XX:+UseG1GC "-Xms$heap" "-Xmx$heap" -cp "$jars$out" "$@"
}

# The base has the default of a worker for each CPU. The steps on workers lead from these candidates to it.
none=--try=-XX:G1ConcRefinementThreads=0 one=--try=-XX:G1ConcRefinementThreads=1 many=--try=-XX:G1ConcRefinementThreads=8
lower=--try=-XX:G1RSetUpdatingPauseTimePercent=3 higher=--try=-XX:G1RSetUpdatingPauseTimePercent=30
fixed_zones() { echo --try=-XX:-G1UseAdaptiveConcRefinement -XX:G1ConcRefinement{GreenZone=$1,YellowZone=$2,RedZone=$3}; }
churn=(--from 1s --score 'allocated (\d+)')
app=(--score 'ops/s=(\d+)')

for java; do
  release=$("$java" -fullversion 2>&1 | sed -E 's/.*version "([0-9]+).*/\1/')
  zones=()
  if ((release <= 19)); then
    # Zones that a budget of 20 ms affords, and too wide ones, from which free-zones leads to the base.
    zones=("$(fixed_zones 70 200 400)" "$(fixed_zones 250 750 1500)")
  fi
  experiment churn 1g "${churn[@]}" $none $one $many $lower $higher "${zones[@]}" -- Churn 2.5 1 0.3
  experiment churn-small-young 1g "${churn[@]}" --try=-XX:NewSize=205m -- -Xmn24m Churn 2.5 1 0.3
  experiment churn-one-worker 1g "${churn[@]}" --try=-XX:G1ConcRefinementThreads=2 "${zones[@]}" -- -XX:G1ConcRefinementThreads=1 Churn 2.5 1 8
  experiment h2 160m $none $higher --try=-XX:NewSize=32m "${zones[@]}" -- \
    -XX:MaxGCPauseMillis=10 -XX:+UnlockExperimentalVMOptions -XX:G1NewSizePercent=1 org.h2.tools.RunScript -url jdbc:h2:mem:x -script "$out/h2.sql"
  experiment caffeine 1g "${app[@]}" --from 3s --for 7.2s $none $one $many $lower $higher --try=-XX:NewSize=205m "${zones[@]}" -- App caffeine 1 3:0,7:0
  experiment hsqldb 600m "${app[@]}" --from 4s --for 8.2s $none $lower $higher --try=-XX:NewSize=120m "${zones[@]}" -- App hsqldb 1 4:0,8:0
done

# A candidate that changes nothing, on the last JDK: this is the flag's default.
for trial in {1..10}; do
  experiment "null-$trial" 1g "${churn[@]}" --try=-XX:G1RSetUpdatingPauseTimePercent=10 -- Churn 2 1 0.3
done
