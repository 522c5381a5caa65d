package jvm

import (
	"bufio"
	"bytes"
	"io"
)

// mergedLog takes whole lines from several writers. Its reader gets io.EOF at each gap, and at the end.
type mergedLog struct {
	// pieces has nil for a gap.
	pieces   chan []byte
	unread   []byte
	hasEnded bool
}

func newMergedLog() *mergedLog { return &mergedLog{pieces: make(chan []byte)} }

func (m *mergedLog) Write(lines []byte) (int, error) {
	if len(lines) > 0 {
		m.pieces <- bytes.Clone(lines)
	}
	return len(lines), nil
}

func (m *mergedLog) copyLines(file io.Reader, afterGap bool) error {
	if afterGap {
		m.pieces <- nil
	}
	batches := bufio.NewScanner(file)
	batches.Split(func(data []byte, _ bool) (int, []byte, error) {
		if end := bytes.LastIndexByte(data, '\n') + 1; end > 0 {
			return end, data[:end], nil
		}
		return 0, nil, nil
	})
	for batches.Scan() {
		m.pieces <- bytes.Clone(batches.Bytes())
	}
	return batches.Err()
}

func (m *mergedLog) Read(buffer []byte) (int, error) {
	if len(m.unread) == 0 {
		piece, isOpen := <-m.pieces
		if piece == nil {
			m.hasEnded = !isOpen
			return 0, io.EOF
		}
		m.unread = piece
	}
	n := copy(buffer, m.unread)
	m.unread = m.unread[n:]
	return n, nil
}
