package input_test

import (
	"context"
	"fmt"
	"log"

	"github.com/g1refine/g1refine/logparse/input"
)

func ExampleSet_Order() {
	ctx := context.Background()
	listing, err := input.List(ctx, []string{"../../testdata/awkward/ring-overwritten"}, input.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer listing.Close()
	for _, part := range listing.Sets[0].Order(ctx) {
		fmt.Print(part.Name, " ")
	}
	// Output: gc.log.3 gc.log.0 gc.log.1 gc.log.2 gc.log
}
