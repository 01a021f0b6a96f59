package stage

import "maps"

// SoFar returns the parameters and files that the stage has read until now.
func (w *Work) SoFar() *Record {
	w.mu.Lock()
	defer w.mu.Unlock()
	return &Record{Params: maps.Clone(w.record.Params), Inputs: maps.Clone(w.record.Inputs)}
}
