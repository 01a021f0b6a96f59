package e2e

import (
	"regexp"
	"testing"

	"trolley/pipeline/words"
)

// These tests link every package of the program, so all their patterns are listed here.
func TestEveryDeferredPatternCompiles(t *testing.T) {
	if len(words.LazyPatterns) < 50 {
		t.Errorf("only %d patterns are listed", len(words.LazyPatterns))
	}
	for _, pattern := range words.LazyPatterns {
		if _, err := regexp.Compile(pattern); err != nil {
			t.Error(err)
		}
	}
}
