package view

import (
	"cmp"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const notLogged = "not logged"

// Account returns what cards cost, with a row for each of its three lines, or nil if the log shows none of them.
func Account(c *result.Cost) *Table {
	stopped, application, workers := stoppedText(c), applicationText(c), workersText(c)
	if stopped == "" && c.PauseShare == nil && c.ApplicationShare == nil && workers == "" {
		return nil
	}
	var waiting string
	if c.WorkersThreads != nil && *c.WorkersThreads > 0 && !c.WorkersMeasured {
		waiting = "elapsed time, not CPU time"
	}
	return &Table{
		Columns: []Column{{Name: "Cards cost", IsText: true}, {IsText: true}, {IsText: true}},
		Rows: [][]string{
			{"the application is stopped", shareOf(stopped, "the time"), pauseShareText(c)},
			{"its threads refine", shareOf(application, "a thread"), ""},
			{"workers use", cmp.Or(workers, notLogged), waiting},
		},
	}
}

func shareOf(share, whole string) string {
	if share == "" {
		return notLogged
	}
	return share + " of " + whole
}

// stoppedText gives the bounds where the log has no phase rows.
func stoppedText(c *result.Cost) string {
	least, most := Text(c.StoppedShare, units.Percent), Text(c.StoppedShareAtMost, units.Percent)
	switch {
	case least == "":
		return phrase("up to %s", c.StoppedShareAtMost, units.Percent)
	case most != "":
		return least + " to " + most
	case *c.Basis == result.CostPendingOnly:
		return "at least " + least
	default:
		return least
	}
}

func pauseShareText(c *result.Cost) string {
	switch {
	case c.PauseShare == nil:
		return ""
	case *c.Basis == result.CostPendingOnly:
		return "pending cards alone: " + units.Percent(*c.PauseShare) + " of pause time"
	default:
		return join(": ", units.Percent(*c.PauseShare)+" of pause time",
			join(", ", phrase("%s pending", c.PendingShare, units.Percent), phrase("%s remembered", c.RememberedShare, units.Percent)))
	}
}

func applicationText(c *result.Cost) string {
	if c.ApplicationEstimated {
		return phrase("about %s", c.ApplicationShare, units.Percent)
	}
	return Text(c.ApplicationShare, units.Percent)
}

func workersText(c *result.Cost) string {
	if c.WorkersShare == nil {
		return Text(c.WorkersThreads, threads)
	}
	text := units.Percent(*c.WorkersShare) + " of " + units.Amount(*c.CPUs, "CPU")
	if !c.WorkersMeasured && *c.WorkersShare > 0 {
		return "up to " + text
	}
	return text
}

// AccountRemarks are sentences to go under [Account]: what it is the limit of, and what refining buys.
func AccountRemarks(c *result.Cost) []string {
	if Account(c) == nil {
		return nil
	}
	remarks := []string{"Write barriers take time too, which no log shows."}
	if c.WorkersMs != nil && c.ApplicationMs != nil && (c.StoppedShareAtMost != nil || c.Basis != nil && *c.Basis == result.CostPhases) {
		remarks[0] = "No flag or code change can win more than that, except in write barriers, which no log times."
	}
	refined := "the refined cards"
	if c.NoScanShare != nil && *c.NoScanShare > 0 {
		remarks, refined = append(remarks, units.Percent(*c.NoScanShare)+" of the cards that sweeps count as refined needed no scan."), "the others"
	}
	if c.IsRefiningWasted {
		remarks = append(remarks, phrase("Refining buys little: the next pause scanned %s of "+refined+" anyway.", c.RescannedShare, units.Percent))
	} else if c.RescannedShare != nil {
		remarks = append(remarks, phrase("Refining keeps cards out of pauses: the next one scanned %s of "+refined+".", c.RescannedShare, units.Percent))
	}
	return remarks
}
