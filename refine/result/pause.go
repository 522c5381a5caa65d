package result

// CardBasis says where the cost of cards in a pause comes from.
type CardBasis string

// Bases of card cost.
const (
	// CardBasisLogged is the controller's own figure.
	CardBasisLogged CardBasis = "logged"
	// CardBasisPhases is worked out from the phase rows, as HotSpot does it.
	CardBasisPhases CardBasis = "phases"
)

// Pause is one pause, with the interval before it.
type Pause struct {
	GCID *uint64 `json:"gc_id"`
	// TimeS is when it ended, which is the time on its line, on the clock of [Run.StartS].
	TimeS *float64 `json:"time_s"`
	// Kind is as in [PausesOfKind], and Title is the JVM's own, such as "Young (Normal) (G1 Evacuation Pause)".
	Kind  string  `json:"kind"`
	Title string  `json:"title"`
	Ms    float64 `json:"ms"`
	// Path and Line are where its line is. They are not saved, so that one log gives one JSON however it is carried.
	Path string `json:"-"`
	Line int64  `json:"-"`

	// AllCardsMs is the wall-clock time that cards of every kind added to the pause. It needs the phase rows.
	AllCardsMs *float64 `json:"cost_ms"`
	// PendingCardsMs is G1's own figure for the cards that refinement had not reached, and CardBasis is its source.
	// It is a mean over the GC threads, so compare it with BudgetMs, and not with AllCardsMs.
	PendingCardsMs *float64   `json:"card_ms"`
	CardBasis      *CardBasis `json:"card_basis"`
	// BudgetMs is the time that G1 allowed for pending cards. Up to JDK 20, G1 first takes HotCardsMs off it: the time
	// spent on the hot card cache, which holds the cards that are dirtied most often.
	BudgetMs   *float64 `json:"budget_ms"`
	HotCardsMs *float64 `json:"hot_cards_ms"`
	// FoundCards were pending, and TargetCards were meant to be: up to JDK 19, the yellow zone.
	FoundCards  *uint64 `json:"found_cards"`
	TargetCards *uint64 `json:"target_cards"`
	// CardsEstimated says that those two are buffers x [Config.CardsPerBuffer] (JDK 9 to 13).
	CardsEstimated bool `json:"cards_estimated"`

	// CPUMs is the process's CPU time during the pause (User + Sys), and SysMs is the kernel's part of it.
	CPUMs *float64 `json:"cpu_ms"`
	SysMs *float64 `json:"sys_ms"`
	// Threads is how many GC threads the pause used.
	Threads *uint64 `json:"threads"`
	// HeapBeforeMB and HeapAfterMB are the heap in use, and HeapCommittedMB is the heap's size after the pause.
	HeapBeforeMB    *uint64 `json:"heap_before_mb"`
	HeapAfterMB     *uint64 `json:"heap_after_mb"`
	HeapCommittedMB *uint64 `json:"heap_committed_mb"`
	// LogDelayMs is the time from the first phase row, which the JVM logs once the work of a young or mixed pause is
	// done, to the pause's last line. It is long when writing the log is slow.
	LogDelayMs *float64 `json:"log_delay_ms"`
	// Phases are in the order logged.
	Phases []PausePhase `json:"phases"`

	// Before is nil for a pause that handles no cards, or if the log says nothing of it.
	Before *Interval `json:"before"`

	// Causes are the ids of why it took as long as it did, the weightiest first.
	Causes []string `json:"causes"`
	// Reasons say so with the evidence, a sentence each, or else say that the log does not show why.
	Reasons []string `json:"reasons"`
}

// PausePhase is a timed part of a pause.
type PausePhase struct {
	Name string `json:"name"`
	// Ms is the phase's length. For a phase that each GC thread times for itself, it is the threads' mean.
	Ms float64 `json:"ms"`
	// MaxMs is the slowest thread's time in such a phase, and nil for any other.
	MaxMs *float64 `json:"max_ms"`
	// IsPart reports whether this row is a sub-phase of the nearest earlier row whose IsPart is false.
	IsPart bool `json:"is_part"`
}

// Interval is the time from one collection to the next.
type Interval struct {
	Ms *float64 `json:"ms"`
	// DirtiedCards were made by the application, and LeftCards were pending when the last pause ended.
	DirtiedCards *uint64 `json:"dirtied_cards"`
	LeftCards    *uint64 `json:"left_cards"`
	// DirtiedAtLeast says that the pause cut a sweep short, and the JVM left what that had refined out of DirtiedCards.
	DirtiedAtLeast bool `json:"dirtied_at_least"`
	// Workers and Mutators are what the refinement threads and the application's threads refined.
	Workers  *Effort `json:"workers"`
	Mutators *Effort `json:"mutators"`
	// BusyThreads is the workers' time over the interval's.
	BusyThreads *float64 `json:"busy_threads"`
	// WantedThreads is the most that the controller wanted.
	WantedThreads *uint64 `json:"wanted_threads"`
	// Prediction is the controller's last before the pause.
	Prediction *Prediction `json:"prediction"`
	// NextGCRatio is the median of predicted over actual time to this pause.
	NextGCRatio *float64 `json:"next_gc_ratio"`
}

// Prediction is what the controller expected, and when the pause really came.
type Prediction struct {
	NextGCMs float64  `json:"next_gc_ms"`
	ActualMs *float64 `json:"actual_ms"`
	// Cards is the backlog that it expected the pause to find if nothing more were refined.
	Cards uint64 `json:"cards"`
}
