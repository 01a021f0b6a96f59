package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnOwnExperimentsResultsReadAsAPaper(t *testing.T) {
	t.Parallel()
	dir := smallWorkspace(t)
	run(t, dir, nil, "new", "framing")
	answers := "model,item,frame,persona,answer\n"
	for item, gain := range map[string]int{"sluice": 3, "ferry": 4, "library": 4, "oak": 5} {
		answers += fmt.Sprintf("m,%s,loss,nurse,2\nm,%[1]s,gain,nurse,%d\n", item, gain)
	}
	run(t, dir, nil, "import", "framing", write(t, filepath.Join(dir, "answers.csv"), answers))
	run(t, dir, []string{allFormats}, "run", "framing")
	run(t, dir, nil, "manuscript", "framing")

	// In R, t.test(c(1, 2, 2, 3)) gives 2, from 0.7008 to 3.2992, and p = 0.0163.
	text := strings.ReplaceAll(assemble(t, filepath.Join(dir, "manuscript")), `\`, "")
	mustHold(t, "the manuscript", text, "The means were 2.000 for frame = loss and 4.000 for frame = gain.",
		"The effect was 2.000 points, 95% CI [0.701, 3.299], p = 0.016, n = 4 items (8 observations of 1 model).",
		"The verdict is *supported*.", "decided on the scale of the answers, by a t-test over the items' means",
		"**Table 1.**", "| gain | 4 | 4 | 4.00 | 0.82 |", "**Table 2.** The claims", "**Figure 2.** ")
	if strings.Contains(text, "replicated") {
		t.Error("a claim with no published value is called replicated")
	}
	mustHold(t, "the table of claims", read(t, filepath.Join(dir, "tables/framing/claims.csv")), "replicated")
}
