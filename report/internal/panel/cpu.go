package panel

func (s *scene) cpu(p *Panel) {
	t := s.Timeline
	p.Remark = "a thread that waits is ready to run, but has no CPU"
	p.addSteps("whole process", Pen{Colour: grey, Width: 1}, means(t, t.ProcessCPU))
	p.addSteps("pause threads running", Pen{Colour: teal, Width: 1.2}, means(t, t.PauseCPU))
	p.addSteps("refinement waiting", Pen{Colour: vermillion, Width: 1.4}, means(t, t.RefinementWait))
	p.addSteps("refinement running", Pen{Colour: blue, Width: 1.7}, means(t, t.RefinementCPU))
	if len(p.Series) == 0 {
		p.Note = "Not sampled: g1refine record samples the threads' CPU time and wait, on Linux."
		return
	}
	if s.CPU != nil && s.CPU.CPUs != nil {
		p.addSteps("available", Pen{Colour: ink, Width: 1, IsDashed: true}, []Segment{{From: p.X.From, To: p.X.To, Value: *s.CPU.CPUs}})
	}
}
