package panel

func (s *scene) prediction(p *Panel) {
	t := s.Timeline
	p.Remark = "log scale; a prediction that is too high makes the workers start late"
	p.add(Series{Name: "actual", Shape: Dots, Pen: Pen{Colour: blue, Width: 3}, Segments: means(t, t.ActualMs)})
	p.add(Series{Name: "predicted", Shape: Dots, Pen: Pen{Colour: vermillion, Width: 3}, Segments: means(t, t.PredictedMs)})
	switch {
	case len(p.Series) > 0:
	case s.isBefore(20):
		p.Note = "Not in this release: before JDK 20 the controller does not predict the next GC."
	case s.Releases.First < 20:
		p.Note = "Not logged: the controller's predictions. They need JDK 20 or later, with gc+refine=debug."
	case s.Controller.WantedThreads != nil:
		p.Note = "Nothing to draw: no prediction in this log is followed by a logged collection."
	default:
		p.missing("the controller's predictions", "gc+refine=debug")
	}
}
