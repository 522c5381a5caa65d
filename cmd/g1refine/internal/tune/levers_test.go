package tune

import (
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

func costly(release int, flags string, youngMB, liveMB float64) *result.Run {
	r := ranWith(release, flags)
	r.Pauses, r.Cost = &result.Pauses{YoungMB: &youngMB, LiveMB: &liveMB}, result.Cost{StoppedShare: new(0.08), WorkersShare: new(0.2)}
	return r
}

func TestLeversSuitTheJVM(t *testing.T) {
	const off, smallCards, zones, hotCards = "-G1UseConcRefinement", "GCCardSizeInBytes=128", "GreenZone=8192 ", "G1ConcRSLogCacheSize"
	idle := costly(21, "", 50, 200)
	idle.Cost.WorkersShare = new(0.001)
	for name, c := range map[string]struct {
		run       *result.Run
		want, not []string
	}{
		// 1 GB is 2,097,152 cards, or 8,192 buffers.
		"17":                 {costly(17, "", 50, 200), []string{zones, hotCards, "Percent=40\n", "Percent=3\n", "Threshold=0"}, []string{off, smallCards}},
		"20":                 {costly(20, "", 50, 200), []string{off, smallCards, hotCards}, []string{zones}},
		"27":                 {costly(27, "", 50, 200), []string{off, "Bytes=1024", "\n-XX:NewSize=205m\n", "MaxNewSize=25m", "RegionSize=8m", "Threads=1"}, []string{zones, hotCards}},
		"a pinned young":     {costly(21, "NewSize=25165824 MaxNewSize=25165824 SetByUser=NewSize,MaxNewSize", 22, 200), []string{"-Xmn205m", "-Xmn12m"}, []string{"NewSize"}},
		"a small first heap": {costly(21, "InitialHeapSize=67108864", 50, 200), []string{"-XX:NewSize=205m -Xms341m"}, nil},
		"a full heap":        {costly(21, "", 50, 820), nil, []string{":NewSize"}},
		"no workers":         {costly(21, "G1ConcRefinementThreads=0", 50, 200), []string{"Threads=2"}, nil},
		"refinement off":     {costly(21, "G1UseConcRefinement=false", 50, 200), []string{"+G1UseConcRefinement"}, []string{off, "Percent", "Threads"}},
		"tuned already":      {costly(21, "MaxTenuringThreshold=0 GCCardSizeInBytes=128", 50, 200), []string{"Threshold=15"}, []string{"Threshold=0", smallCards}},
		"idle workers":       {idle, []string{"Percent=3\n"}, []string{off, "Percent=40"}},
	} {
		all := "\n"
		for _, candidate := range levers(c.run) {
			all += candidate.label() + "\n"
		}
		for _, text := range slices.Concat(c.want, c.not) {
			if strings.Contains(all, text) != slices.Contains(c.want, text) {
				t.Errorf("%s: wrong about %q in%s", name, text, all)
			}
		}
	}
}
