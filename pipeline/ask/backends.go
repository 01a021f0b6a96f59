package ask

import (
	"trolley/internal/backend"
)

// This file is the one place where back ends are composed.

// calling returns the back end of a batch whose calls this process is to make.
func (s *Session) calling(stops *backend.Stops) backend.Backend {
	if s.unjournaled {
		return backend.AllSimulated{}
	}
	var real backend.Backend = backend.Offline{}
	if !s.Offline {
		real = backend.Live{Servers: s.servers, Budget: s.budget(), Journal: s.recorded, Stops: stops, Notef: s.notef}
	}
	return s.replayingBefore(real, backend.Simulated{Journal: s.simulated})
}

// replaying returns a back end that makes no call, for forecasts and for the jobs of other shards.
func (s *Session) replaying() backend.Backend {
	if s.unjournaled {
		return backend.AllSimulated{}
	}
	return s.replayingBefore(backend.Nobody{}, backend.Nobody{})
}

func (s *Session) replayingBefore(real, simulated backend.Backend) backend.Backend {
	return backend.ByKind{
		Real:      backend.Replay{Journal: s.recorded, Reparse: s.Reparse, Otherwise: real},
		Simulated: backend.Replay{Journal: s.simulated, Reparse: s.Reparse, Otherwise: simulated},
	}
}
