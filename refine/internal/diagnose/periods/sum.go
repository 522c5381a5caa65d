package periods

// Add adds a later stretch.
func (t *Tally) Add(o *Tally) {
	if o.isEmpty() {
		return
	}
	if t.isEmpty() {
		t.From, t.Place = o.From, o.Place
	}
	t.To = o.To
	t.Seconds += o.Seconds
	t.Spans.Add(&o.Spans)
	t.SpanBusyMs += o.SpanBusyMs
	t.CPU.Add(&o.CPU)
	t.PausedMs += o.PausedMs
	t.Collections += o.Collections
	t.YoungMB += o.YoungMB
	t.Sweeps.Add(o.Sweeps)
	t.Cards.add(&o.Cards)
	t.Stats.add(&o.Stats)
	t.Budget.add(&o.Budget)
	t.Control.add(&o.Control)
}

func (s *Stats) add(o *Stats) {
	s.Count += o.Count
	s.ElapsedMs += o.ElapsedMs
	s.BetweenMs += o.BetweenMs
	s.Workers.Add(o.Workers)
	s.Mutators.Add(o.Mutators)
	s.Dirtied += o.Dirtied
	s.WithGCMade += o.WithGCMade
	s.GCMade += o.GCMade
	s.SaturatedMutatorMs += o.SaturatedMutatorMs
	s.FinalMutatorMs += o.FinalMutatorMs
}

func (s *Budget) add(o *Budget) {
	s.Count += o.Count
	s.Ms += o.Ms
	s.BudgetMs += o.BudgetMs
	if o.PeakMs > s.PeakMs {
		s.PeakMs, s.PeakPlace = o.PeakMs, o.PeakPlace
	}
	s.FarOver += o.FarOver
	s.ExcessMs += o.ExcessMs
	for i := range o.ByCause {
		s.ByCause[i].add(o.ByCause[i])
	}
}

func (s *Control) add(o *Control) {
	s.WithTarget += o.WithTarget
	s.OverTarget += o.OverTarget
	s.UsedAll += o.UsedAll
	s.Saturated += o.Saturated
	s.SaturatedBacklog += o.SaturatedBacklog
	s.SaturatedTarget += o.SaturatedTarget
	s.Decisions += o.Decisions
	s.AllWanted += o.AllWanted
	s.Final += o.Final
	s.PeakWanted = max(s.PeakWanted, o.PeakWanted)
}
