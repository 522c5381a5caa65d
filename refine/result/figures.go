package result

// Worker is one refinement worker, by its own lines. JDK 9 to 25 log those.
type Worker struct {
	ID int `json:"id"`
	Work
}

// Work is what one worker did, or all of them together.
type Work struct {
	// Activations counts the times that a worker was woken. A span is one burst of work, from being woken or resumed
	// to going back to sleep or stopping for a safepoint. IdleSpans counts the spans that refined no card.
	Activations  *uint64 `json:"activations"`
	Spans        *uint64 `json:"spans"`
	IdleSpans    *uint64 `json:"idle_spans"`
	RefinedCards *uint64 `json:"refined_cards"`
	// RefinedBuffers is what JDK 9 to 13 log in place of cards. RefinedCards then assumes that every buffer was full,
	// and CardsEstimated is true.
	RefinedBuffers *uint64 `json:"refined_buffers"`
	CardsEstimated bool    `json:"cards_estimated"`
	// Share is RefinedCards as a share of all workers' cards, from 0 to 1.
	Share *float64 `json:"share"`
	// BusyMs is the time spent refining: each span's cards divided by its logged rate, summed over the spans.
	BusyMs *float64 `json:"busy_ms"`
	// ActiveMs is the spans' length by the log's clock, less the pauses inside them.
	ActiveMs *float64 `json:"active_ms"`
	Rate     *Rate    `json:"rate"`
}

// Basis says where the time in a rate comes from.
type Basis string

// The bases of a rate.
const (
	// BasisLogged is the time that the JVM measured, which is [Work.BusyMs].
	BasisLogged Basis = "logged"
	// BasisEstimated is the spans' length by the log's clock, for JDK 9 to 17, which log no rate.
	BasisEstimated Basis = "estimated"
)

// Rate is how many cards one thread refines per millisecond. Mean is all cards divided by all time. Min, Max and the
// percentiles count each span that has work once, and are nil where the log's clock is too coarse to time a span.
type Rate struct {
	Basis Basis    `json:"basis"`
	Mean  float64  `json:"mean"`
	Min   *float64 `json:"min"`
	P50   *float64 `json:"p50"`
	P90   *float64 `json:"p90"`
	P99   *float64 `json:"p99"`
	Max   *float64 `json:"max"`
	// ByCards is the spread that is not led by very short spans. It is nil whenever P50 is.
	ByCards *RateSpread `json:"by_cards"`
}

// RateSpread has percentiles of the rate in which each span counts by its cards. For example, a tenth of all cards
// were refined at P10 cards per millisecond or slower.
type RateSpread struct {
	P10 float64 `json:"p10"`
	P50 float64 `json:"p50"`
	P90 float64 `json:"p90"`
}

// Stats holds the JVM's own totals, which it logs from JDK 15.
type Stats struct {
	// Concurrent is what the workers refined, and Mutator is what application threads refined.
	Concurrent *Effort `json:"concurrent"`
	Mutator    *Effort `json:"mutator"`
	// DirtiedCards counts the cards that the application dirtied.
	DirtiedCards *uint64 `json:"dirtied_cards"`
	// DirtyingRate is those cards per millisecond of the time between pauses.
	DirtyingRate *float64 `json:"dirtying_rate"`
	// GCMadeCards counts the cards that the GC dirtied itself. It is logged from JDK 26, and estimated before.
	GCMadeCards     *uint64 `json:"gc_made_cards"`
	GCMadeEstimated bool    `json:"gc_made_estimated"`
	// MutatorShare is the application threads' share of all refined cards, from 0 to 1.
	// Before JDK 15 it is their share of the buffers in the remembered-set summary.
	MutatorShare *float64 `json:"mutator_share"`
}

// Effort is some refined cards, the time that threads took for them, and the cards per millisecond.
type Effort struct {
	RefinedCards uint64   `json:"refined_cards"`
	Ms           float64  `json:"ms"`
	Rate         *float64 `json:"rate"`
}

// Sweeps sums up the sweeps of JDK 26 and later, in each of which the workers pass over the card table together.
type Sweeps struct {
	// Of Count sweeps, a pause cut Interrupted short. They looked at ScannedCards, of which RefinedCards were not
	// clean, and they lasted WallMs.
	Count        uint64   `json:"count"`
	Interrupted  *uint64  `json:"interrupted"`
	ScannedCards *uint64  `json:"scanned_cards"`
	RefinedCards *uint64  `json:"refined_cards"`
	WallMs       *float64 `json:"wall_ms"`
	// CardRefineMs is the threads' time on dirty cards, without the time to find those.
	CardRefineMs *float64 `json:"card_refine_ms"`
	// PoolRate is RefinedCards divided by WallMs, which is the rate of all threads together.
	PoolRate *float64 `json:"pool_rate"`
	Threads  *Spread  `json:"threads"`
	// A cycle is a sweep with its preparation. CycleWallMs is the cycles' length, CycleMs is that less the pauses
	// inside them, and CycleShare is CycleMs as a share of the run's time.
	CycleWallMs *float64 `json:"cycle_wall_ms"`
	CycleMs     *float64 `json:"cycle_ms"`
	CycleShare  *float64 `json:"cycle_share"`
}

// Pauses sums up a run's pauses of every kind.
type Pauses struct {
	PauseTotals
	ByKind []PausesOfKind `json:"by_kind"`
	// PausedShare is TotalMs as a share of the run's time, from 0 to 1. It leaves out any time for which lines are
	// missing.
	PausedShare *float64   `json:"paused_share"`
	P50Ms       *float64   `json:"p50_ms"`
	P99Ms       *float64   `json:"p99_ms"`
	CardBasis   *CardBasis `json:"card_basis"`
	// YoungMB estimates the young generation's size: the mean of what was allocated before each young or mixed pause,
	// or of what the pause freed if that is more. LiveMB is the heap in use after the last pause.
	YoungMB *float64 `json:"young_mb"`
	LiveMB  *float64 `json:"live_mb"`
	// AllocationRate is how fast the heap filled between pauses, in MB per second of the run.
	AllocationRate *float64 `json:"allocation_mb_per_s"`
	// RegionMB is the size of a heap region.
	RegionMB *float64 `json:"region_mb"`
	// HeapPreTouched reports whether the JVM ran with -XX:+AlwaysPreTouch.
	HeapPreTouched *bool `json:"heap_pre_touched"`
	// Worst lists the longest pauses, the longest first.
	Worst []Pause `json:"worst"`
	// Notes has sentences on how far these figures can be trusted.
	Notes []string `json:"notes"`
	// NotLogged names what more logging would add that helps to explain a pause, the most useful first.
	NotLogged []string `json:"not_logged"`
}

// PausesOfKind sums up the pauses of one kind: "young", "concurrent-start", "mixed", "full", "remark" or "cleanup".
type PausesOfKind struct {
	Kind string `json:"kind"`
	PauseTotals
}

// PauseTotals sums up some pauses.
type PauseTotals struct {
	Count   uint64  `json:"count"`
	TotalMs float64 `json:"total_ms"`
	MeanMs  float64 `json:"mean_ms"`
	MaxMs   float64 `json:"max_ms"`
	// PendingCardsMs sums [Pause.PendingCardsMs], and CardShare is that as a share of TotalMs.
	PendingCardsMs *float64 `json:"card_ms"`
	CardShare      *float64 `json:"card_share"`
}

// CardCost holds G1's own figure for pending cards, [Pause.PendingCardsMs], against G1's budget for them.
type CardCost struct {
	// Count pauses have that figure. MeanMs and MaxMs are of the figure, and BudgetMs is the mean budget.
	Count    uint64   `json:"count"`
	MeanMs   float64  `json:"mean_ms"`
	MaxMs    float64  `json:"max_ms"`
	BudgetMs *float64 `json:"budget_ms"`
	// Ratio is the sum of the figures divided by the sum of the budgets. It is nil if the budget is 0.
	Ratio *float64 `json:"ratio"`
	// OverTwice counts the pauses that cost more than twice the budget.
	OverTwice *uint64 `json:"over_twice"`
}

// Backlog is the number of dirty cards that wait to be refined.
type Backlog struct {
	// Unit is "cards" or "buffers", or nil if no line tells. Zones are in it too.
	Unit *string `json:"unit"`
	// Max is the largest backlog that was logged, Last is the last, and AtPause has those that pauses found.
	Max     uint64  `json:"max"`
	Last    uint64  `json:"last"`
	AtPause *Spread `json:"at_pause"`
}

// Controller holds the aims of G1's controller, which decides how many workers run.
type Controller struct {
	// Zones has the last zones that were logged, up to JDK 19. From JDK 20, the controller has a target for the
	// backlog instead, and wants as many threads as that needs.
	Zones         *Zones  `json:"zones"`
	TargetCards   *Spread `json:"target_cards"`
	WantedThreads *Spread `json:"wanted_threads"`
	// NextGCRatio is the time to the next pause as predicted, divided by the actual time. It is a median, from JDK 20.
	NextGCRatio *float64 `json:"next_gc_ratio"`
	// Predicted counts the pauses that it covers, and CameEarly those that came in under half the predicted time.
	Predicted *uint64 `json:"predicted"`
	CameEarly *uint64 `json:"came_early"`
}

// Zones has three backlogs. At Green the first worker starts, at Yellow all run, and at Red application threads help.
type Zones struct {
	Green  uint64 `json:"green"`
	Yellow uint64 `json:"yellow"`
	Red    uint64 `json:"red"`
}

// Spread sums up a count that is logged again and again.
type Spread struct {
	Min  uint64  `json:"min"`
	Mean float64 `json:"mean"`
	Max  uint64  `json:"max"`
	Last uint64  `json:"last"`
}
