package jvmflags

import (
	"slices"
	"testing"
)

func TestAnArgumentGivesTheFlagsThatItSets(t *testing.T) {
	for arg, want := range map[string][]Setting{
		"-Xmn2g":    {{"NewSize", "2g"}, {"MaxNewSize", "2g"}},
		"-Xms1m":    {{"InitialHeapSize", "1m"}},
		"-Xmx9":     {{"MaxHeapSize", "9"}},
		"-XX:A=b=c": {{"A", "b=c"}},
		"-XX:+A":    {{"A", "true"}},
		"-XX:-A":    {{"A", "false"}},
		"-XX:A":     nil,
		"-Xss1m":    nil,
		"-Dx=1":     nil,
	} {
		if got := ParseArg(arg); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", arg, got, want)
		}
	}
}

func TestASettingIsANumberIfItIsFiniteAndWholeBeforeAnySuffix(t *testing.T) {
	for text, want := range map[string]float64{
		"2k": 2048, "13M": 13 * 1024 * 1024, "1g": 1 << 30, "1T": 1 << 40, "4294967296k": 1 << 42, "12.5": 12.5,
	} {
		if got, ok := (Setting{Value: text}).Number(); !ok || got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
	for _, text := range []string{"", "true", "1.5g", "NaN", "Inf", "-Inf", "m"} {
		if got, ok := (Setting{Value: text}).Number(); ok || got != 0 {
			t.Errorf("%q is taken for %v", text, got)
		}
	}
}

func TestOnlyAnArgumentThatSwitchesUnlockingOnIsAnUnlock(t *testing.T) {
	for arg, want := range map[string]bool{
		"-XX:+UnlockDiagnosticVMOptions": true, "-XX:+UnlockExperimentalVMOptions": true,
		"-XX:-UnlockDiagnosticVMOptions": false, "-XX:+UseG1GC": false,
	} {
		if got := IsUnlock(arg); got != want {
			t.Errorf("%s: got %v", arg, got)
		}
	}
}

func TestAnArgumentHasTheNearestWholeNumber(t *testing.T) {
	for value, want := range map[float64]string{6.4: "-XX:A=6", 6.6: "-XX:A=7", 3e9: "-XX:A=3000000000"} {
		if got := Name("A").Arg(value); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
