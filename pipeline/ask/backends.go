package ask

import (
	"trolley/internal/backend"
)

// This file is the one place where back ends are composed.

// calling returns the back end of jobs whose calls this process is to make.
func (s *Session) calling(stops *backend.Stops) backend.Backend {
	if s.unjournaled {
		return backend.AllSimulated{}
	}
	real := s.replayBefore(s.recorded, backend.Offline{})
	if !s.Offline {
		live := backend.Live{Servers: s.servers, Budget: s.budget(), Journal: s.recorded, Stops: stops, Before: s.before, Notef: s.notef}
		var paying backend.Backend = live
		if s.waves != nil {
			paying = backend.Batched{Waves: s.waves, Live: live}
		}
		real = backend.FirstAlone{Servers: s.servers, Journal: s.recorded, Stops: stops, Notef: s.notice, Next: s.replayBefore(s.recorded, paying)}
	}
	all := s.byKind(real, s.replayBefore(s.simulated, backend.Simulated{Journal: s.simulated}))
	if s.waves != nil {
		all = backend.Observed{Next: all, Observe: s.waves.Observe}
	}
	return s.observed(all)
}

func (s *Session) observed(next backend.Backend) backend.Backend {
	if s.Observe == nil {
		return next
	}
	return backend.Observed{Next: next, Observe: s.Observe}
}

// replaying returns a back end that makes no call, for forecasts and for the jobs of other shards.
func (s *Session) replaying() backend.Backend {
	if s.unjournaled {
		return backend.AllSimulated{}
	}
	return s.byKind(s.replayBefore(s.recorded, backend.Nobody{}), s.replayBefore(s.simulated, backend.Nobody{}))
}

func (s *Session) replayBefore(journal *backend.Journal, next backend.Backend) backend.Backend {
	return backend.Replay{Journal: journal, Reparse: s.Reparse, Otherwise: next}
}

func (s *Session) byKind(real, simulated backend.Backend) backend.Backend {
	fitted := backend.Fitted{Journal: s.recorded, Reparse: s.Reparse, Servers: s.servers, Otherwise: real}
	return backend.ByKind{Real: fitted, Simulated: simulated}
}
