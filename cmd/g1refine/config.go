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

var configurable = []string{
	"fail-on", "max-stopped-share", "max-application-share",
	"min-rate", "max-mutator-share", "max-backlog", "max-over-budget", "max-cpu-share", "baseline", "tolerance", "junit",
}

// loadLimits reads check's config file. Unlike kong's own loader it refuses an
// unknown name, since a misspelt limit would never fail.
func loadLimits(r io.Reader) (kong.Resolver, error) {
	var raw map[string]json.RawMessage
	if err := json.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop))).Decode(&raw); err != nil {
		return nil, fmt.Errorf(`--config takes a JSON object such as {"min-rate": 300}: %w`, err)
	}
	values := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(raw)) {
		name := strings.ReplaceAll(key, "_", "-")
		if !slices.Contains(configurable, name) {
			return nil, fmt.Errorf("--config has the unknown setting %q; it takes %s", key, strings.Join(configurable, ", "))
		}
		var text string
		if json.Unmarshal(raw[key], &text) != nil {
			text = string(raw[key]) // a number, which the flag parses
		}
		values[name] = text
	}
	return kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) { // kong's signature
		if value, ok := values[flag.Name]; ok {
			return value, nil
		}
		return nil, nil
	}), nil
}
