package logparse

// sourceTable gives each label and hostname one string, so that lines need not allocate.
type sourceTable struct {
	key   []byte
	last  *string
	known map[string]*string
}

const maxKnownSources = 4096

func (t *sourceTable) intern(label, host []byte) *string {
	key := label
	if len(label)+len(host) == 0 {
		return nil
	}
	if len(host) > 0 {
		t.key = append(t.key[:0], label...)
		if len(label) > 0 {
			t.key = append(t.key, ' ')
		}
		t.key = append(t.key, host...)
		key = t.key
	}
	if t.last != nil && *t.last == string(key) {
		return t.last
	}
	t.last = t.known[string(key)]
	if t.last == nil {
		if t.known == nil || len(t.known) >= maxKnownSources {
			t.known = make(map[string]*string)
		}
		t.last = new(string(key))
		t.known[*t.last] = t.last
	}
	return t.last
}
