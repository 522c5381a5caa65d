#!/usr/bin/env bash
# Lets tune search on five workloads, taking the JDKs in turn. "make searches" runs it; searches.md has the results.
# Usage: searches.sh G1REFINE DIR JAVA...    ONLY='churn lucene' leaves out the rest.
set -euo pipefail
g1refine=$1 out=$2
shift 2
javas=("$@") turn=0
jars=$(printf '%s:' /usr/share/java/{caffeine,hsqldb,jgrapht-core,jheaps,lucene-core-*}.jar)

mkdir -p "$out"
javac --release 11 -cp "$jars" -d "$out" "$(dirname "$0")"/{Churn,App,GraphLoad}.java

# search NAME HEAP FROM JAVA-ARGUMENT...
search() {
  local name=$1 heap=$2 from=$3 java=${javas[turn++ % ${#javas[@]}]}
  shift 3
  [[ " ${ONLY:-$name} " == *" $name "* ]] || return 0
  printf '\n## %s, %s\n\n' "$name" "$("$java" -fullversion 2>&1)"
  "$g1refine" tune -o "$out/$name" --from "$from" --score '(?:ops/s=|allocated )(\d+)' -- \
    "$java" -XX:+UseG1GC "-Xms$heap" "-Xmx$heap" -cp "$jars$out" "$@"
}

search caffeine 1g 3s App caffeine 1 3:0,6:0
search jgrapht 1g 2s GraphLoad 100000 3
search hsqldb 600m 4s App hsqldb 1 4:0,7:0
search lucene 1g 2s App lucene 1 2:0,5:0
search churn 1g 1s -Xmn24m Churn 3 1 0.3
