package refine

// LogOption is the JVM option that logs all that the analysis can use, on every
// JDK from 9.
const LogOption = "-Xlog:" + LogSelectors + ":file=gc.log:" + LogDecorators

// The parts of [LogOption], for switching the logging on by other means.
const (
	LogSelectors  = "gc,gc+init,gc+task,gc+cpu,gc+phases=debug,gc+refine*=trace,gc+remset+exit=trace"
	LogDecorators = "uptimenanos,level,tags"
)
