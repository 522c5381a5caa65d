package jvm

import (
	"strings"
	"testing"
)

func TestAListedProgramHasNoArguments(t *testing.T) {
	for command, want := range map[string]string{
		"java -Xmx1g -cp lib App secret":                  "App",
		"/opt/bin/java -Dkey=secret -jar app.jar secret":  "app.jar",
		"java --add-opens a/b=c -p mods -m app/a.App":     "app/a.App",
		"java -cp @classpath --module=app/a.App --secret": "app/a.App",
		"java @all":            "java",
		"/opt/idea/bin/idea x": "/opt/idea/bin/idea",
		"":                     "",
	} {
		if got := programOf(strings.Fields(command)); got != want {
			t.Errorf("%s: %s", command, got)
		}
	}
}
