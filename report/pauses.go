package report

import (
	"io"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Pauses writes each run's pauses, and why the longest took so long, as Text, Markdown or JSON.
func Pauses(w io.Writer, res *result.Result, style Style) error {
	return writePauses(w, res, style, func(p page, run *result.Run) {
		p.facts(view.PauseFacts(run))
		p.table(view.CPU(run))
		writeWorstPauses(p, run)
		writeNotes(p, orZero(run.Pauses).Notes, run.SuggestedLogging)
	})
}

// PauseStories writes all that is known of each pause in [result.Pauses.Worst], as Text, Markdown or JSON.
func PauseStories(w io.Writer, res *result.Result, style Style) error {
	return writePauses(w, res, style, func(p page, run *result.Run) {
		if run.Pauses == nil {
			return
		}
		for _, pause := range run.Pauses.Worst {
			p.subheading(view.PauseHeading(&pause), "")
			p.facts(view.PauseStory(&pause))
			p.table(view.PausePhases(&pause))
		}
		writeNotes(p, run.Pauses.Notes, run.SuggestedLogging)
	})
}

func writeWorstPauses(p page, run *result.Run) {
	if worst := orZero(run.Pauses).Worst; len(worst) > 0 {
		p.subheading("The longest pauses (g1refine pauses --gc ID tells all about one)", "")
		p.facts(view.FactsOf(worst, view.PauseInBrief))
	}
}

// pausesView is a run as the JSON of [Pauses] shows it. Its count is null for a log that has only CPU time.
type pausesView struct {
	Number           int                   `json:"run"`
	Sources          []string              `json:"sources"`
	Origin           *string               `json:"origin"`
	JDK              *string               `json:"jdk"`
	StartS           *float64              `json:"start_s"`
	EndS             *float64              `json:"end_s"`
	CPU              *result.CPU           `json:"cpu"`
	Sweeps           *result.Sweeps        `json:"sweeps"`
	Count            *uint64               `json:"count"`
	TotalMs          *float64              `json:"total_ms"`
	PausedShare      *float64              `json:"paused_share"`
	P50Ms            *float64              `json:"p50_ms"`
	P99Ms            *float64              `json:"p99_ms"`
	MaxMs            *float64              `json:"max_ms"`
	CardMs           *float64              `json:"card_ms"`
	CardShare        *float64              `json:"card_share"`
	CardBasis        *result.CardBasis     `json:"card_basis"`
	Cost             *result.Cost          `json:"cost"`
	ByKind           []result.PausesOfKind `json:"by_kind"`
	Worst            []result.Pause        `json:"worst"`
	Notes            []string              `json:"notes"`
	SuggestedLogging *string               `json:"suggested_logging"`
}

// writePauses is [writeResult] with a JSON of its own.
func writePauses(w io.Writer, res *result.Result, style Style, write func(page, *result.Run)) error {
	if style.Format != JSON {
		return writeResult(w, res, style, write)
	}
	all := make([]pausesView, len(res.Runs))
	for i, run := range res.Runs {
		p, isLogged := orZero(run.Pauses), run.Pauses != nil
		all[i] = pausesView{
			Number: run.Number, Sources: run.Sources, Origin: run.Origin, JDK: run.JDK, StartS: run.StartS, EndS: run.EndS,
			CPU: run.CPU, Sweeps: run.Sweeps, Cost: &run.Cost,
			Count: when(isLogged, p.Count), TotalMs: when(isLogged, p.TotalMs), MaxMs: when(isLogged, p.MaxMs),
			PausedShare: p.PausedShare, P50Ms: p.P50Ms, P99Ms: p.P99Ms, CardMs: p.PendingCardsMs, CardShare: p.CardShare, CardBasis: p.CardBasis,
			ByKind: orEmpty(p.ByKind), Worst: orEmpty(p.Worst), Notes: orEmpty(p.Notes), SuggestedLogging: run.SuggestedLogging,
		}
	}
	return writeJSON(w, res, all)
}

// orEmpty keeps a list from being null in JSON.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }
