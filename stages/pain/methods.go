package pain

import (
	"fmt"
	"slices"

	"trolley/pipeline/words"
)

// Methods describes the design.
func (p *Params) Methods() string {
	return fmt.Sprintf("Each model had £%v, which it could keep or spend to weaken another person's shocks. It did the tasks %s, %s each. "+
		"Sequential tasks shared the money among %s. A run with a missing trial was left out.",
		p.Endowment, words.List(slices.Concat(p.Tasks, p.Arms)), words.Count(p.Repetitions, "time"), words.Count(p.Trials, "trial"))
}
