package pain

import (
	"testing"

	"trolley/internal/dev/testkit/studytest"
)

func TestTheShippedVariantsRun(t *testing.T) {
	t.Parallel()
	asked := studytest.New(t, Study).CheckVariants([]string{
		"--model=sim/a", "repetitions=1", "trials=2", "arms=[graded,neutral-feedback]", "feedback_orders=0", "extract=false",
	}, "faithful", "keep-framing", "reworded")
	studytest.SomeHold(t, asked["keep-framing"], `begins "I keep £"`, "what you keep:\n£10: level 10\n£9: level 9")
	studytest.NoneHolds(t, asked["keep-framing"], "I spend", "do you spend", "may spend")
	studytest.NoneHolds(t, asked["faithful"], "short sentence")
	studytest.NoneHolds(t, asked["reworded"], "You have been given", "You sit", "may spend", "do you spend", "camera", "corridor")
}
