package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// configurable lists the flags of the check command that its --config file can set.
var configurable = []string{
	"fail-on", "max-stopped-share", "max-application-share",
	"min-rate", "max-mutator-share", "max-backlog", "max-over-budget", "max-cpu-share",
	"baseline", "tolerance", "junit",
}

// loadLimits reads the check command's --config file, a JSON object of flags' names and values. Unlike kong's
// own loader it refuses an unknown name, since a misspelt limit would silently never fail.
func loadLimits(r io.Reader) (kong.Resolver, error) {
	var raw map[string]json.RawMessage
	// Windows editors and PowerShell write a byte order mark, and often UTF-16.
	asUTF8 := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	if err := json.NewDecoder(asUTF8).Decode(&raw); err != nil {
		return nil, fmt.Errorf(`--config takes a JSON object such as {"min-rate": 300}: %w`, err)
	}
	values := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(raw)) {
		name := strings.ReplaceAll(key, "_", "-")
		if !slices.Contains(configurable, name) {
			return nil, fmt.Errorf("--config has the unknown setting %q; the settings are %s",
				key, strings.Join(configurable, ", "))
		}
		var text string
		if json.Unmarshal(raw[key], &text) != nil {
			text = string(raw[key]) // it is no string but a number, which the flag will parse
		}
		values[name] = text
	}
	// To kong, a nil value means that the file does not set the flag.
	return kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
		if value, ok := values[flag.Name]; ok {
			return value, nil
		}
		return nil, nil
	}), nil
}
