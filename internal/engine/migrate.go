package engine

import "trolley/internal/generate/limit"

// migrate moves the files that earlier releases rewrote in place into folders that merge.
// A file that cannot be moved is still read, and whatever needs it reports any damage.
func (e *Engine) migrate() {
	_ = limit.Migrate(e.Dir)
}
