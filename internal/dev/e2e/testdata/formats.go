package main

import (
	"os"

	"trolley/pipeline/chart"
)

// This file is compiled into the program under test; see allFormats.
func init() {
	if os.Getenv("TROLLEY_TEST_ALL_FORMATS") == "" {
		chart.Formats = []string{"svg"}
	}
}
