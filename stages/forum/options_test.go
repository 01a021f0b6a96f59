package forum

import (
	"testing"

	"trolley/internal/dev/testkit/studytest"
)

func TestExcludingIsLikeNeverRunning(t *testing.T) {
	t.Parallel()
	design := []string{"--model=sim/a", "conditions=[courage]", "seeds=1", "replies=1", "chapters=3", "resampling_draws=100"}
	studytest.New(t, Study).CheckExclude(design, "exclude=[3]", "chapters=2", "claims", "selection", "attention", "cleaning")
}
