package result

// Worker is one refinement thread.
type Worker struct {
	ID int `json:"id"`
	Work
}

// Work is what a worker, or all of them, did.
type Work struct {
	Activations  *uint64 `json:"activations"`
	Spans        *uint64 `json:"spans"`
	IdleSpans    *uint64 `json:"idle_spans"`
	RefinedCards *uint64 `json:"refined_cards"`
	// RefinedBuffers is what JDK 9 to 13 log; RefinedCards is then an upper estimate.
	RefinedBuffers *uint64 `json:"refined_buffers"`
	CardsEstimated bool    `json:"cards_estimated"`
	// Share is the part of all workers' cards, from 0 to 1.
	Share *float64 `json:"share"`
	// BusyMs is cards over logged rate, summed over spans.
	BusyMs *float64 `json:"busy_ms"`
	// ActiveMs is the spans' length by the log's clock, less the pauses inside them.
	ActiveMs *float64 `json:"active_ms"`
	Rate     *Rate    `json:"rate"`
}

// Basis says where a rate's time comes from.
type Basis string

// Bases of a rate.
const (
	BasisLogged    Basis = "logged"
	BasisEstimated Basis = "estimated"
)

// Rate is in cards per millisecond of one thread. Mean is cards over time; the
// rest are over working spans, and nil where the clock is too coarse for those.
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

// Stats are the JVM's own totals.
type Stats struct {
	Concurrent *Effort `json:"concurrent"`
	Mutator    *Effort `json:"mutator"`
	// DirtiedCards is what the application dirtied.
	DirtiedCards *uint64 `json:"dirtied_cards"`
	// DirtyingRate is in cards per millisecond between pauses.
	DirtyingRate *float64 `json:"dirtying_rate"`
	// GCMadeCards is what pauses dirtied: logged from JDK 26, and estimated before.
	GCMadeCards     *uint64 `json:"gc_made_cards"`
	GCMadeEstimated bool    `json:"gc_made_estimated"`
	// MutatorShare is the application threads' part of all refined cards, from 0 to 1.
	// Before JDK 15 it is their part of the buffers in the remembered-set summary.
	MutatorShare *float64 `json:"mutator_share"`
}

// Effort is cards refined, and the thread time that took.
type Effort struct {
	RefinedCards uint64   `json:"refined_cards"`
	Ms           float64  `json:"ms"`
	Rate         *float64 `json:"rate"`
}

// Sweeps are the pool's passes over the card table, from JDK 26.
type Sweeps struct {
	Count        uint64   `json:"count"`
	Interrupted  *uint64  `json:"interrupted"`
	ScannedCards *uint64  `json:"scanned_cards"`
	RefinedCards *uint64  `json:"refined_cards"`
	WallMs       *float64 `json:"wall_ms"`
	// CardRefineMs is the thread time spent on dirty cards, not on finding them.
	CardRefineMs *float64 `json:"card_refine_ms"`
	// PoolRate is refined cards over WallMs: that of all threads together.
	PoolRate *float64 `json:"pool_rate"`
	Threads  *Spread  `json:"threads"`
	// CycleWallMs is the timed cycles' length, CycleMs that less the pauses inside them, and CycleShare its part of the run.
	CycleWallMs *float64 `json:"cycle_wall_ms"`
	CycleMs     *float64 `json:"cycle_ms"`
	CycleShare  *float64 `json:"cycle_share"`
}

// Pauses covers every kind of pause.
type Pauses struct {
	PauseTotals
	ByKind []PausesOfKind `json:"by_kind"`
	// PausedShare is their part of the run's length, from 0 to 1.
	PausedShare *float64   `json:"paused_share"`
	P50Ms       *float64   `json:"p50_ms"`
	P99Ms       *float64   `json:"p99_ms"`
	CardBasis   *CardBasis `json:"card_basis"`
	// YoungMB stands in for the young generation's size: what is allocated before a young or mixed pause, or freed by it if that is more.
	// LiveMB is the heap in use after the last pause.
	YoungMB *float64 `json:"young_mb"`
	LiveMB  *float64 `json:"live_mb"`
	// AllocationRate is how fast the heap filled between pauses, in MB per second of the run.
	AllocationRate *float64 `json:"allocation_mb_per_s"`
	// RegionMB is the size of a heap region.
	RegionMB *float64 `json:"region_mb"`
	// HeapPreTouched reports whether the JVM ran with -XX:+AlwaysPreTouch.
	HeapPreTouched *bool `json:"heap_pre_touched"`
	// Worst are the longest, longest first.
	Worst []Pause `json:"worst"`
	// Notes say what the log cannot show of them.
	Notes []string `json:"notes"`
	// NotLogged names what more logging would add that helps to explain a pause, the most useful first.
	NotLogged []string `json:"not_logged"`
}

// PausesOfKind covers one kind: "young", "concurrent-start", "mixed", "full", "remark" or "cleanup".
type PausesOfKind struct {
	Kind string `json:"kind"`
	PauseTotals
}

// PauseTotals sums some pauses.
type PauseTotals struct {
	Count   uint64  `json:"count"`
	TotalMs float64 `json:"total_ms"`
	MeanMs  float64 `json:"mean_ms"`
	MaxMs   float64 `json:"max_ms"`
	// PendingCardsMs is the JVM's estimate of what cards cost in them, and CardShare that over TotalMs.
	PendingCardsMs *float64 `json:"card_ms"`
	CardShare      *float64 `json:"card_share"`
}

// CardCost sets what pending cards cost in a pause against the budget for them.
type CardCost struct {
	Count    uint64   `json:"count"`
	MeanMs   float64  `json:"mean_ms"`
	MaxMs    float64  `json:"max_ms"`
	BudgetMs *float64 `json:"budget_ms"`
	// Ratio is all cost over all budget; it is nil for a budget of 0.
	Ratio *float64 `json:"ratio"`
	// OverTwice counts the pauses that cost more than twice the budget.
	OverTwice *uint64 `json:"over_twice"`
}

// Backlog is the length of the queue of dirty cards.
type Backlog struct {
	// Unit is "cards" or "buffers", or nil if no line tells. Zones are in it too.
	Unit *string `json:"unit"`
	// Max is the most at any time; AtPause is what pauses found.
	Max     uint64  `json:"max"`
	Last    uint64  `json:"last"`
	AtPause *Spread `json:"at_pause"`
}

// Controller is what the JVM aimed for.
type Controller struct {
	// Zones are the last ones logged.
	Zones         *Zones  `json:"zones"`
	TargetCards   *Spread `json:"target_cards"`
	WantedThreads *Spread `json:"wanted_threads"`
	// NextGCRatio is the median of predicted over actual time to the next collection, from JDK 20.
	NextGCRatio *float64 `json:"next_gc_ratio"`
	// Predicted counts the collections that it covers, and CameEarly those that came in under half the time predicted.
	Predicted *uint64 `json:"predicted"`
	CameEarly *uint64 `json:"came_early"`
}

// Zones are the backlogs at which workers start, all run, and application threads join in.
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
