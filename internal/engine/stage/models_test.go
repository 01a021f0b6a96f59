package stage

import "testing"

func TestAChangeOfModelsIsSaidInWords(t *testing.T) {
	d := Difference{
		OfParameter, "s.models_under_study",
		`[{"name":"A","model":"a"},{"name":"B","model":"b"},{"name":"C","model":"c"}]`,
		`[{"name":"A","model":"a"},{"name":"B","model":"b2","sampling":{"temperature":1}}]`,
	}
	if want := "was A, B (model b, no sampling.temperature) and C, and is A and B (model b2, sampling.temperature 1)"; d.What() != want {
		t.Error(d.What())
	}
}
