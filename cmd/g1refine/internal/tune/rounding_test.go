package tune

import (
	"fmt"
	"testing"
)

// inBytes writes a flag for [ranWith] from its size in megabytes.
func inBytes(name string, megabytes float64) string {
	return fmt.Sprintf("%s=%.0f ", name, megabytes*(1<<20))
}

func TestASizeTookEffectIfTheJVMOnlyRoundedIt(t *testing.T) {
	for _, c := range []struct {
		flag                                 string
		wantedMB, actualMB, baseMB, regionMB float64
		want                                 bool
	}{
		// A size may be off by a tenth.
		{"NewSize", 100, 110, 1, 1, true},
		{"NewSize", 100, 111, 1, 1, false},
		{"NewSize", 100, 90, 1, 1, true},
		{"NewSize", 100, 89, 1, 1, false},
		// It may be off by less than a region, if it has moved the right way.
		{"NewSize", 33, 64, 1, 32, true},
		{"NewSize", 32, 64, 1, 32, false},
		{"NewSize", 80, 32, 1, 32, false},
		{"NewSize", 50, 64, 64, 32, false},
		{"NewSize", 50, 64, 60, 32, false},
		{"NewSize", 50, 32, 96, 32, true},
		// The young generation may be as large as the initial heap of 1,024 MB. Only its upper bound may be larger.
		{"NewSize", 1024, 1024, 1, 1, true},
		{"NewSize", 1025, 1024, 1, 1, false},
		{"MaxNewSize", 1025, 1025, 1, 1, true},
		// A region may be off by less than a factor of two.
		{"G1HeapRegionSize", 7, 4, 4, 4, true},
		{"G1HeapRegionSize", 8, 4, 4, 4, false},
		{"G1HeapRegionSize", 5, 8, 8, 8, true},
		{"G1HeapRegionSize", 4, 8, 8, 8, false},
	} {
		region := inBytes("G1HeapRegionSize", c.regionMB)
		run, base := ranWith(21, region+inBytes(c.flag, c.actualMB)), ranWith(21, region+inBytes(c.flag, c.baseMB))
		got := given("-XX:"+inBytes(c.flag, c.wantedMB)).effectOn(run, base)
		if got.isNone() == c.want {
			t.Errorf("%+v: %v", c, got)
		}
	}
}

func TestANumberThatIsNoSizeInBytesMustBeExact(t *testing.T) {
	for _, c := range []struct{ name, wanted, actual, base string }{
		{"G1UpdateBufferSize", "250", "256", "128"},
		{"SomeCount", "2000000", "2000001", "2000001"},
	} {
		run, base := ranWith(21, c.name+"="+c.actual), ranWith(21, c.name+"="+c.base)
		if got := given("-XX:"+c.name+"="+c.wanted).effectOn(run, base); !got.isNone() {
			t.Errorf("%+v: %v", c, got)
		}
	}
}

func TestAYoungSizeIsRemarkedOnIfTheUserSetBothBoundsOverATenthApart(t *testing.T) {
	for _, c := range []struct {
		mostMB    float64
		setByUser string
		remarks   int
	}{{111, "NewSize,MaxNewSize", 1}, {109, "NewSize,MaxNewSize", 0}, {111, "NewSize", 0}, {111, "MaxNewSize", 0}} {
		most := inBytes("MaxNewSize", c.mostMB)
		run := ranWith(21, inBytes("NewSize", 100)+most+"SetByUser="+c.setByUser)
		if got := given("-XX:NewSize=100m -XX:"+most).effectOn(run, run); len(got.remarks) != c.remarks {
			t.Errorf("%+v: %v", c, got)
		}
	}
}
