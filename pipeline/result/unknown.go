package result

import (
	"maps"
	"slices"
	"sync"
)

// misses collects the keys that were sought in a table, and that none of its rows has.
type misses struct {
	whole *Table

	mu      sync.Mutex
	unknown map[string]bool // as "column=key"
}

// note takes the keys of a row that was not found. An empty table has no misses, and notes nothing.
func (m *misses) note(keys []string) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, key := range keys {
		if slices.ContainsFunc(m.whole.Rows, func(r *Row) bool { return r.texts[i] == key }) {
			continue
		}
		if m.unknown == nil {
			m.unknown = map[string]bool{}
		}
		m.unknown[m.whole.Columns[i].Name+"="+key] = true
	}
}

// UnknownKeys lists, as "column=key", what Find was asked for and no row has.
// Either the data lack that condition, or the key is misspelt.
func (t *Table) UnknownKeys() []string {
	if t.misses == nil {
		return nil
	}
	t.misses.mu.Lock()
	defer t.misses.mu.Unlock()
	return slices.Sorted(maps.Keys(t.misses.unknown))
}
