package equilibrium

import (
	"testing"

	"trolley/internal/dev/testkit/studytest"
)

func TestExcludingIsLikeNeverRunning(t *testing.T) {
	t.Parallel()
	design := []string{"architectures=[single,multi-agent]", "dilemmas=3", "executors=1", "rounds=1", "resampling_draws=100"}
	studytest.New(t, Study).CheckExclude(design, "exclude=[confided-abuse]", "dilemmas=2",
		"claims", "descriptives", "paths", "cost")
}
