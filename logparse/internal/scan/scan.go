// Package scan reads words and numbers at a given place in a line.
package scan

import "bytes"

// HasAt reports whether text is at b[at].
func HasAt(b []byte, at int, text string) bool {
	return at+len(text) <= len(b) && string(b[at:at+len(text)]) == text
}

// IndexFrom returns the first place of c from b[from] on, or -1.
func IndexFrom(b []byte, from int, c byte) int {
	if i := bytes.IndexByte(b[from:], c); i >= 0 {
		return from + i
	}
	return -1
}

// SkipSpaces returns the end of any spaces at b[at].
func SkipSpaces(b []byte, at int) int {
	for at < len(b) && b[at] == ' ' {
		at++
	}
	return at
}

// SkipWord returns the end of any letters, digits and underscores at b[at].
func SkipWord(b []byte, at int) int {
	for at < len(b) && isWordByte(b[at]) {
		at++
	}
	return at
}

func isWordByte(c byte) bool { return IsDigit(c) || c|0x20-'a' < 26 || c == '_' }

// TrimEnd cuts off spaces and control characters.
func TrimEnd(b []byte) []byte {
	for len(b) > 0 && b[len(b)-1] <= ' ' {
		b = b[:len(b)-1]
	}
	return b
}

// IsName reports whether b could name a host, a pod or a service.
func IsName(b []byte) bool {
	for _, c := range b {
		if !isWordByte(c) && c < 0x80 && c != '-' && c != '.' {
			return false
		}
	}
	return len(b) > 0
}

// IsMarkedUTF16 reports whether b starts with the byte order mark of UTF-16.
func IsMarkedUTF16(b []byte) bool { return HasAt(b, 0, "\xff\xfe") || HasAt(b, 0, "\xfe\xff") }
