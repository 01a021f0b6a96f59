package ask

import (
	"trolley/internal/generate/backend"
)

// This file is the one place where back ends are composed.

// calling returns the back end of jobs whose calls this process is to make.
func (s *Session) calling(stops *backend.Stops) backend.Backend {
	if s.unjournaled {
		return backend.AllSimulated{}
	}
	var all backend.Backend = backend.ByKind{Real: s.realModels(stops), Simulated: backend.Simulated{Journal: s.simulated}}
	if s.waves != nil {
		all = backend.Observed{Next: all, Observe: s.waves.Observe}
	}
	return s.observed(all)
}

// realModels returns the back end for the calls of real models.
func (s *Session) realModels(stops *backend.Stops) backend.Backend {
	if s.Offline {
		return backend.Offline{Replay: s.replayOf(s.recorded)}
	}
	live := backend.Live{Servers: s.servers, Budget: s.budget(), Journal: s.recorded, Stops: stops, Before: s.before, Notef: s.notef}
	var buyer backend.Buyer = live
	if s.waves != nil {
		buyer = backend.Batched{Waves: s.waves, Live: live}
	}
	return backend.Real{Journal: s.recorded, Servers: s.servers, Stops: stops, Buyer: buyer, Notef: s.notice}
}

// replaying returns a back end that makes no call, for forecasts and for the jobs of other shards.
func (s *Session) replaying() backend.Backend {
	if s.unjournaled {
		return backend.AllSimulated{}
	}
	return backend.ByKind{Real: s.replayOf(s.recorded), Simulated: s.replayOf(s.simulated)}
}

func (s *Session) replayOf(journal *backend.Journal) backend.Replay {
	return backend.Replay{Journal: journal, Servers: s.servers}
}

func (s *Session) observed(next backend.Backend) backend.Backend {
	if s.Observe == nil {
		return next
	}
	return backend.Observed{Next: next, Observe: s.Observe}
}
