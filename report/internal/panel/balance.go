package panel

func (s *scene) balance(p *Panel) {
	t := s.Timeline
	p.Remark = "from pause to pause; what is made and not refined is left to the pause"
	byGC := "made by the GC"
	if s.Stats != nil && s.Stats.GCMadeEstimated {
		byGC += " (est.)"
	}
	p.addSteps("made by the application", Pen{Colour: ink, Width: 1.2, IsDashed: true}, meansAndExtremes(t, t.Dirtied))
	p.addSteps(byGC, Pen{Colour: teal, Width: 1.2, IsDashed: true}, meansAndExtremes(t, t.GCMade))
	p.addSteps("refined by workers", Pen{Colour: workersColour, Width: 1.4}, meansAndExtremes(t, t.ByWorkers))
	p.addSteps("refined by application threads", Pen{Colour: applicationColour, Width: 1.4}, meansAndExtremes(t, t.ByMutators))
	switch {
	case len(p.Series) > 0:
	case s.isBefore(15):
		p.Note = "Not in this release: before JDK 15 the JVM does not say how many cards are made, or who refines them."
	case s.Releases.First < 15:
		p.Note = "Not logged: the JVM's totals from one pause to the next. They need JDK 15 or later, with gc+refine+stats=debug."
	default:
		p.missing("the JVM's totals from one pause to the next", "gc+refine+stats=debug")
	}
}
