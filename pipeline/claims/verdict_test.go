package claims

import "testing"

func TestOnlyAPublishedValueIsSaidToBeReplicated(t *testing.T) {
	for _, c := range []struct {
		verdict      Verdict
		hasPublished bool
		want         string
	}{
		{Replicated, true, "replicated"},
		{Replicated, false, "supported"},
		{Contradicted, false, "contradicted"},
		{Inconclusive, false, "inconclusive"},
		{NotTested, true, "not tested"},
	} {
		if got := Worded(c.verdict, c.hasPublished); got != c.want {
			t.Errorf("%s, published: %t, reads %q", c.verdict, c.hasPublished, got)
		}
	}
}
