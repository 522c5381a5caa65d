package calc

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/logparse"
)

func checkEqual[T any](t *testing.T, name string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

// unknown is a time that the log does not give.
var unknown Optional[float64]

func TestAKnownZeroIsNotAnUnknownValue(t *testing.T) {
	checkEqual(t, "known", Known(2.5), Optional[float64]{Value: 2.5, IsKnown: true})
	checkEqual(t, "known if true", KnownIf(true, 2.5), Known(2.5))
	checkEqual(t, "known if false", KnownIf(false, 2.5), unknown)
	checkEqual(t, "zero before a fallback", Known(0.0).Or(Known(2.5)), Known(0.0))
	checkEqual(t, "unknown before a fallback", unknown.Or(Known(2.5)), Known(2.5))
}

func TestWhatIsUnknownIsNilInAResult(t *testing.T) {
	checkEqual(t, "from a figure", OptionalOf(new(2.5)), Known(2.5))
	checkEqual(t, "from nil", OptionalOf[float64](nil), unknown)
	checkEqual(t, "to a figure", Known(2.5).Pointer(), new(2.5))
	checkEqual(t, "zero to a figure", Known(0.0).Pointer(), new(0.0))
	checkEqual(t, "to nil", unknown.Pointer(), nil)
	checkEqual(t, "an unknown time", RoundedMs(unknown), nil)
	checkEqual(t, "a text", TextOrNil("G1"), new("G1"))
	checkEqual(t, "no text", TextOrNil(""), nil)
}

func TestAnAbsentPartReadsAsZero(t *testing.T) {
	checkEqual(t, "absent", OrZero[int](nil), new(0))
	if part := new(7); OrZero(part) != part {
		t.Error("a part that is present was not returned itself")
	}
}

func TestFieldsAreKnownOnlyIfTheLineHasThemAndAreNeverNegative(t *testing.T) {
	const line = "[debug][gc,ergo,refine] GC(3) GC refinement: goal: 900 + 80 / 0.25ms, actual: 700 / -0.01ms,\n"
	var e *logparse.Event
	_, err := logparse.Read(t.Context(), strings.NewReader(line), logparse.Options{}, func(all []logparse.Event) error {
		e = all[0].Clone()
		return nil
	})
	if err != nil || e == nil {
		t.Fatalf("the line gave no event: %v", err)
	}
	checkEqual(t, "a count", CountOf(e, logparse.FieldPending), Known[uint64](700))
	checkEqual(t, "an absent count", CountOf(e, logparse.FieldHotCards), Optional[uint64]{})
	checkEqual(t, "a time", AmountOf(e, logparse.FieldBudgetMs), Known(0.25))
	checkEqual(t, "a negative time", AmountOf(e, logparse.FieldCostMs), Known(0.0))
	checkEqual(t, "an absent time", AmountOf(e, logparse.FieldHotCardsMs), unknown)
}

func TestATotalIsUnknownUntilSomethingKnownIsAdded(t *testing.T) {
	var count Optional[uint64]
	AddCount(&count, Optional[uint64]{})
	checkEqual(t, "no count", count, Optional[uint64]{})
	AddCount(&count, Known[uint64](3))
	AddCount(&count, Known[uint64](4))
	AddCount(&count, Optional[uint64]{})
	checkEqual(t, "two counts", count, Known[uint64](7))

	var ms Optional[float64]
	AddAmount(&ms, unknown)
	checkEqual(t, "no time", ms, unknown)
	AddAmount(&ms, Known(0.5))
	AddAmount(&ms, Known(2.0))
	AddAmount(&ms, unknown)
	checkEqual(t, "two times", ms, Known(2.5))
}

func TestHugeValuesStopAtALimitAndDoNotWrapRound(t *testing.T) {
	checkEqual(t, "a sum that fits", SaturatingAdd(math.MaxUint64-3, 2), math.MaxUint64-1)
	checkEqual(t, "a sum that does not", SaturatingAdd(math.MaxUint64-3, 4), math.MaxUint64)
	total := Known[uint64](math.MaxUint64)
	AddCount(&total, Known[uint64](5))
	checkEqual(t, "a total", total.Value, math.MaxUint64)
	checkEqual(t, "a small count", WholeCount(12), 12)
	checkEqual(t, "a huge count", WholeCount(1e30), 1<<62)
	checkEqual(t, "a huge time", Duration(1e30), 365*24*time.Hour)
}

func TestTimesAreRoundedToTheMicrosecond(t *testing.T) {
	checkEqual(t, "down", Round(1.2345, 2), 1.23)
	checkEqual(t, "up", Round(1.2375, 2), 1.24)
	checkEqual(t, "a half", Round(2.5, 0), 3)
	checkEqual(t, "milliseconds", RoundMs(2.0/3), 0.667)
	checkEqual(t, "a figure in milliseconds", RoundedMs(Known(2.0/3)), new(0.667))
	checkEqual(t, "seconds", RoundSeconds(2.0/3), 0.666667)
}

func TestARatioNeedsAPositiveDivisor(t *testing.T) {
	checkEqual(t, "a ratio", Divide(3, 0.5), 6)
	checkEqual(t, "a quotient", Quotient(0.5, 0.75, 1), new(0.7))
	checkEqual(t, "a rate", Rate(2, 3), new(0.667))
	checkEqual(t, "a share", Share(2, 3), new(0.666667))
	for _, divisor := range []float64{0, -0.5} {
		checkEqual(t, "no ratio", Divide(3, divisor), 0)
		checkEqual(t, "no quotient", Quotient(3, divisor, 1), nil)
	}
}

func TestConversionsKeepFractionsOfAMillisecond(t *testing.T) {
	checkEqual(t, "to milliseconds", Milliseconds(1500*time.Microsecond), 1.5)
	checkEqual(t, "a nanosecond", Milliseconds(time.Nanosecond), 0.000001)
	checkEqual(t, "to a duration", Duration(1.5), 1500*time.Microsecond)
}
