package ask

import (
	"context"
	"errors"
	"time"

	"trolley/internal/generate/backend"
	"trolley/internal/generate/batches"
	"trolley/pipeline/params"
)

// InWaves fills the journal through the providers' batches, and closes the session. It runs
// the protocol again after each wave, so what that does besides asking must not last.
// It is for trolley's own commands.
func (s *Session) InWaves(ctx context.Context, all bool, rules params.Batches, protocol func() error) error {
	s.waves = &backend.Waves{All: all, Stragglers: rules.Stragglers}
	desk := batches.Desk{
		Store: batches.Store{Dir: s.Workspace, Study: s.Study}, Ledger: s.servers.Ledger,
		Poll: time.Duration(rules.PollSeconds * float64(time.Second)), Notef: s.notef,
	}
	err := s.waves.Run(ctx, desk, func() error {
		s.calls = nil
		return protocol()
	})
	return errors.Join(err, s.waves.Finish(s.recorded, s.Close))
}
