package diagnose

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func TestTheBarestRuleGivesTheListsThatTheSchemaAsksFor(t *testing.T) {
	s := &subject{Facts: &record.Facts{}, Cut: periods.Cut{Steady: &tally{}}, run: &result.Run{StartS: new(0.0), EndS: new(1.0)}}
	f := s.apply(&rule{holds: func(*subject, *tally) bool { return true }, describe: func(*subject, *tally, *finding) {}})
	if text, err := json.Marshal(f.Finding); err != nil || strings.Contains(string(text), "null") {
		t.Errorf("%s %v", text, err)
	}
}
