<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="g1refine" tests="2" failures="1" errors="0">
  <testsuite name="g1refine" tests="2" failures="1" errors="0">
    <testcase classname="releases/jdk21.log" name="run 1: min-rate">
      <system-out>the mean refinement rate is 439.507 cards/ms, and the limit is 300</system-out>
    </testcase>
    <testcase classname="releases/jdk09.log" name="run 2: min-rate">
      <failure message="the mean refinement rate is 223.445 cards/ms (estimated), and the limit is 300">releases/jdk09.log: the mean refinement rate is 223.445 cards/ms (estimated), and the limit is 300</failure>
    </testcase>
  </testsuite>
</testsuites>
FAIL releases/jdk09.log (run 2): min-rate: the mean refinement rate is 223.445 cards/ms (estimated), and the limit is 300
1 of 2 checks failed
