package result

// CardBasis says where [Pause.PendingCardsMs] comes from.
type CardBasis string

// The bases of that figure.
const (
	// CardBasisLogged means that G1 logged it.
	CardBasisLogged CardBasis = "logged"
	// CardBasisPhases means that it was worked out from the phase rows, by the formula that G1 uses.
	CardBasisPhases CardBasis = "phases"
)

// Pause is one pause, with what happened since the pause before.
type Pause struct {
	GCID *uint64 `json:"gc_id"`
	// TimeS is when it ended, which is the time on its line, on the clock of [Run.StartS].
	TimeS *float64 `json:"time_s"`
	// Kind is as in [PausesOfKind], and Title is the JVM's own, such as "Young (Normal) (G1 Evacuation Pause)".
	Kind  string  `json:"kind"`
	Title string  `json:"title"`
	Ms    float64 `json:"ms"`
	// Path and Line locate its line. They are not saved, so that a log gives the same JSON however it is wrapped.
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
	// FoundCards counts the pending cards, and TargetCards is how many G1 aimed for: up to JDK 19, the yellow zone.
	FoundCards  *uint64 `json:"found_cards"`
	TargetCards *uint64 `json:"target_cards"`
	// CardsEstimated reports whether those two are buffers times [Config.CardsPerBuffer], as on JDK 9 to 13.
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
	// Phases has each top-level phase, followed by the steps within it that took at least 1% of the pause.
	Phases []PausePhase `json:"phases"`

	// Before is nil for a pause that handles no cards, or if the log says nothing of the time before it.
	Before *Interval `json:"before"`

	// Causes has the ids of the reasons for its length, the most important first.
	Causes []string `json:"causes"`
	// Reasons gives them as sentences with their evidence, or else says that the log does not show why.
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

// Interval is the time from the end of one young or mixed pause to the start of the next.
type Interval struct {
	Ms *float64 `json:"ms"`
	// DirtiedCards counts the cards that the application dirtied, and LeftCards those that the last pause left pending.
	DirtiedCards *uint64 `json:"dirtied_cards"`
	LeftCards    *uint64 `json:"left_cards"`
	// DirtiedAtLeast reports whether DirtiedCards is only a lower bound. From JDK 26, the JVM leaves out the cards of
	// a sweep that the pause cut short.
	DirtiedAtLeast bool `json:"dirtied_at_least"`
	// Workers and Mutators are what the refinement threads and the application's threads refined.
	Workers  *Effort `json:"workers"`
	Mutators *Effort `json:"mutators"`
	// BusyThreads is how many workers were refining on average.
	BusyThreads *float64 `json:"busy_threads"`
	// WantedThreads is the most that the controller wanted.
	WantedThreads *uint64 `json:"wanted_threads"`
	// Prediction is the controller's last that still left the workers time to act.
	Prediction *Prediction `json:"prediction"`
	// NextGCRatio is the median, over the controller's predictions, of the predicted time divided by the actual time.
	NextGCRatio *float64 `json:"next_gc_ratio"`
}

// Prediction is the time to the next pause as the controller expected it, and as it turned out.
type Prediction struct {
	NextGCMs float64  `json:"next_gc_ms"`
	ActualMs *float64 `json:"actual_ms"`
	// Cards is the backlog that it expected the pause to find if nothing more were refined.
	Cards uint64 `json:"cards"`
}
