package engine

import (
	"trolley/internal/engine/history"
	"trolley/internal/generate/limit"
	"trolley/internal/generate/settings"
)

// migrate moves the files that earlier releases rewrote in place into folders that merge.
// A file that cannot be moved is still read, and whatever needs it reports any damage.
func (e *Engine) migrate() {
	_, _, _ = limit.Migrate(e.Dir), settings.Migrate(e.Dir), history.Migrate(e.Dir)
}
