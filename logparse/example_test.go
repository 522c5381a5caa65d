package logparse_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/g1refine/g1refine/logparse"
)

func ExampleRead() {
	text := `[2.106s][debug][gc,refine] Activated worker 0, on threshold: 1578, current: 1792
[2.108s][debug][gc,refine] Deactivated worker 0, off threshold: 1322, cards: 28, refined 1308, rate 687.02c/ms
`
	_, err := logparse.Read(
		context.Background(),
		strings.NewReader(text),
		logparse.Options{},
		func(events []logparse.Event) error {
			for _, e := range events {
				if rate, ok := e.Decimal(logparse.FieldRate); ok {
					at, _ := e.Time()
					fmt.Println("line", e.Line, "at", at, e.Kind, rate, "cards/ms")
				}
			}
			return nil
		},
	)
	if err != nil {
		log.Fatal(err)
	}
	// Output: line 2 at 2.108s deactivated 687.02 cards/ms
}
