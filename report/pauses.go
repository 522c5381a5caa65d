package report

import (
	"strconv"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"

	"github.com/g1refine/g1refine/report/internal/view"
)

// NewPauses returns an output of each run's pauses, and of why the longest took so long, as Text, Markdown or JSON.
// With Details, it tells all that is known of each of the longest.
func NewPauses(style Style) Output { return newPausesOutput(style, layOutPauses) }

// NewPauseStories returns an output of all that is known of each pause in [result.Pauses.Worst], and of nothing else.
// It takes Text, Markdown or JSON.
func NewPauseStories(style Style) Output { return newPausesOutput(style, layOutPauseStories) }

func newPausesOutput(style Style, layOutRun func(page, *result.Run, setting)) Output {
	if style.Format == JSON {
		return newJSONOutput(pausesJSONOf)
	}
	return &pageOutput{style: style, layOutRun: layOutRun}
}

func layOutPauses(p page, run *result.Run, s setting) {
	layOutHeading(p, run, s)
	p.facts(view.PauseFacts(run))
	if s.isFirst && !s.Details {
		p.aside(view.PauseTerms(run))
	}
	// A log that has no pauses is here for its CPU time.
	if s.Details || run.Pauses == nil {
		p.facts(view.PauseDetails(run))
		p.table(view.Pauses(run))
		p.table(view.CPU(run))
	}
	worst := orZero(run.Pauses).Worst
	for _, pause := range worst {
		if s.Details {
			layOutPauseStory(p, &pause)
		} else {
			p.section(view.PauseHeading(&pause), "", view.PauseInBrief(&pause))
		}
	}
	layOutPauseNotes(p, run, s)
	if len(worst) > 0 && worst[0].GCID != nil && !s.Details && s.isFirst {
		p.separate()
		suggestCommand(p, "For all that the log shows of one pause", s.argumentsFor(run),
			"pauses", "--gc", strconv.FormatUint(*worst[0].GCID, 10))
	}
}

func layOutPauseStories(p page, run *result.Run, s setting) {
	layOutHeading(p, run, s)
	for _, pause := range orZero(run.Pauses).Worst {
		layOutPauseStory(p, &pause)
	}
	layOutPauseNotes(p, run, s)
}

func layOutPauseStory(p page, pause *result.Pause) {
	p.section(view.PauseHeading(pause), "", view.PauseStory(pause))
	p.table(view.PausePhases(pause))
}

// layOutPauseNotes offers more logging only if that would help to explain a pause.
func layOutPauseNotes(p page, run *result.Run, s setting) {
	pauses := orZero(run.Pauses)
	p.facts(view.Each("Note", pauses.Notes))
	if len(pauses.NotLogged) > 0 {
		s.isLoggingOffered = true // pauses are an answer without refinement lines, so no error gives the option
		offerLogging(p, pauses.NotLogged, new(refine.LogOption), s)
	}
}

// pausesJSON is a run as the JSON of [NewPauses] shows it. Its count is null for a log that has only CPU time.
type pausesJSON struct {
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
	AllocationRate   *float64              `json:"allocation_mb_per_s"`
	PendingCardsMs   *float64              `json:"card_ms"`
	CardShare        *float64              `json:"card_share"`
	CardBasis        *result.CardBasis     `json:"card_basis"`
	Cost             *result.Cost          `json:"cost"`
	ByKind           []result.PausesOfKind `json:"by_kind"`
	Worst            []result.Pause        `json:"worst"`
	Notes            []string              `json:"notes"`
	SuggestedLogging *string               `json:"suggested_logging"`
}

func pausesJSONOf(run *result.Run) pausesJSON {
	pauses, hasPauses := orZero(run.Pauses), run.Pauses != nil
	return pausesJSON{
		Number:           run.Number,
		Sources:          run.Sources,
		Origin:           run.Origin,
		JDK:              run.JDK,
		StartS:           run.StartS,
		EndS:             run.EndS,
		CPU:              run.CPU,
		Sweeps:           run.Sweeps,
		Count:            when(hasPauses, pauses.Count),
		TotalMs:          when(hasPauses, pauses.TotalMs),
		PausedShare:      pauses.PausedShare,
		P50Ms:            pauses.P50Ms,
		P99Ms:            pauses.P99Ms,
		MaxMs:            when(hasPauses, pauses.MaxMs),
		AllocationRate:   pauses.AllocationRate,
		PendingCardsMs:   pauses.PendingCardsMs,
		CardShare:        pauses.CardShare,
		CardBasis:        pauses.CardBasis,
		Cost:             &run.Cost,
		ByKind:           orEmpty(pauses.ByKind),
		Worst:            orEmpty(pauses.Worst),
		Notes:            orEmpty(pauses.Notes),
		SuggestedLogging: run.SuggestedLogging,
	}
}

// orEmpty keeps a list from being null in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
