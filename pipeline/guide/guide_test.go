package guide

import (
	"maps"
	"testing"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
)

func TestCoordinatesKeepTheirSpacesAndEqualsSigns(t *testing.T) {
	for _, item := range []string{"a bridge", "is P=NP", "x=1", "two  spaces", "1 + 1 = 2", ""} {
		want := journal.Coordinates{"arm": "default", "item": item, "rep": "1"}
		if got := At(ask.Call{At: want.String()}); !maps.Equal(got, want) {
			t.Errorf("%q reads as %v", want.String(), got)
		}
	}
}
