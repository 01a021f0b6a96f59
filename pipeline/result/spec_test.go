package result

import (
	"slices"
	"testing"
)

func TestADeclarationGivesATableItsColumnsAndTheirWords(t *testing.T) {
	catalog := new(Catalog)
	spec := catalog.Declare("gaps", Key.Columns("model"), Number.Column("gap", "The gap.").Headed("Gap (£)"), Number.Columns("gap_low", "odd")).InR("mean(d)")
	if got := spec.WithKeys("frame").New("", "").Keys(); !slices.Equal(got, []string{"model", "frame"}) || len(spec.Columns) != 4 {
		t.Errorf("the keys are %v, and the declaration has %v", got, spec.Columns)
	}
	found := catalog.Find(Results, "gaps")
	if found.Heading("gap") != "Gap (£)" || found.Recipe(nil) != "mean(d)" {
		t.Errorf("found %+v", found)
	}
	for column, want := range map[string]string{
		"gap": "The gap.", "model": standardMeanings["model"], "gap_low": "The lower end of the 95% interval of gap.", "odd": "",
	} {
		if got := found.Meaning(column); got != want {
			t.Errorf("%s means %q, want %q", column, got, want)
		}
	}
	if other := catalog.Find(Observations, "gaps"); other.Meaning("gap") != "" || other.Recipe(nil) != "" {
		t.Error("observations took the words of a result with their name")
	}
}

func TestAUsersColumnIsNotTakenForAStandardOne(t *testing.T) {
	catalog := new(Catalog)
	catalog.Add(Spec{Kind: Stimuli, Name: "levels-*", Others: "Theirs."})
	means := catalog.Declare("means", Number.Columns("mean")).WithOthers("A factor.")
	got := []string{catalog.Find(Stimuli, "levels-frame").Meaning("source"), means.Meaning("judge"), means.Meaning("source")}
	if want := []string{"Theirs.", "A factor.", standardMeanings["source"]}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
