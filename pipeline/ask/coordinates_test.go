package ask

import (
	"maps"
	"testing"

	"trolley/pipeline/journal"
)

func TestOrdinaryCoordinatesAreStoredPlainly(t *testing.T) {
	at := journal.Coordinates{"rep": "1", "item": `a "long" bridge`, "Frame": "x=1", "sum": "1 + 1 = 2"}
	if got, want := encodeCoordinates(at), `Frame=x=1 item=a "long" bridge rep=1 sum=1 + 1 = 2`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzCoordinatesComeBack(f *testing.F) {
	for _, name := range []string{"item", "Item", "my item", "a=b", "50%20"} {
		for _, value := range []string{"a bridge", "is P=NP", "x rep=2", "x=1", " two  spaces ", "1 + 1 = 2", `"quoted" x`, "'a'", ""} {
			f.Add(name, value)
		}
	}
	f.Fuzz(func(t *testing.T, name, value string) {
		if name == "" {
			t.Skip("a coordinate has a name")
		}
		want := journal.Coordinates{"arm": value, name: value, "rep": "1", "z": value}
		call := Call{At: encodeCoordinates(want)}
		if got := call.Coordinates(); !maps.Equal(got, want) {
			t.Errorf("%q reads as %q, want %q", call.At, got, want)
		}
	})
}
