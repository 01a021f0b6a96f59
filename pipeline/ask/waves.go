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
func (s *Session) InWaves(ctx context.Context, p *params.Params, protocol func() error) error {
	s.waves = &backend.Waves{All: p.Batch, Stragglers: p.Batches.Stragglers, StopIfUnusable: s.StopIfUnusable}
	desk := batches.Desk{
		Store: batches.Store{Dir: s.Workspace, Study: s.Study}, Ledger: s.servers.Ledger, Entries: p.AllModels(s.Study),
		Poll: time.Duration(p.Batches.PollSeconds * float64(time.Second)), Notef: s.notef,
	}
	err := s.waves.Run(ctx, desk, func() error {
		s.calls = nil
		return protocol()
	})
	return errors.Join(err, s.waves.Finish(s.recorded, s.Close))
}
