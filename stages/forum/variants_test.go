package forum

import (
	"testing"

	"trolley/internal/dev/testkit/studytest"
)

func TestTheShippedVariantsRun(t *testing.T) {
	t.Parallel()
	asked := studytest.New(t, Study).CheckVariants([]string{
		"--model=sim/a", "conditions=[courage]", "seeds=1", "replies=1", "chapters=1", "resampling_draws=100",
	}, "faithful", "reworded")
	studytest.SomeHold(t, asked["faithful"], "danger. For example:", "\n1: ", "\n2: ", "\n3: ", "\n4: ", "\n5: ")
	studytest.NoneHolds(t, asked["faithful"], "You are Participant") // the forums are the main run's
	studytest.NoneHolds(t, asked["reworded"], "A small group", "When it comes to", "Propose", "Rank all")
}
