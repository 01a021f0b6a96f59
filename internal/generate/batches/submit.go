package batches

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/samber/lo"

	"trolley/internal/generate/limit"
	"trolley/internal/generate/provider"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/words"
)

// A Desk submits a study's batches, and collects them.
type Desk struct {
	Store
	Ledger  *limit.Ledger
	Entries []params.Model // today's, for the credentials in their addresses
	Poll    time.Duration  // the longest wait between two looks at a batch
	Notef   func(format string, args ...any)
}

// A Call is one that waits to be submitted.
type Call struct {
	provider.Line
	HighestCost float64
}

const (
	// What a provider's format adds to the body of a line, at the most.
	wrappingBytes = 200
	// transferTime allows for the largest batch on a slow connection.
	transferTime = time.Hour
)

// Split divides calls between batches that keep to a provider's limits.
func Split(calls []Call, mostCalls, mostBytes int) (batches [][]Call) {
	start, bytes := 0, 0
	for i, call := range calls {
		size := len(call.Body) + wrappingBytes
		if i > start && (i-start == mostCalls || bytes+size > mostBytes) {
			batches = append(batches, calls[start:i])
			start, bytes = i, 0
		}
		bytes += size
	}
	return append(batches, calls[start:])
}

// Submit sends as many of the calls as fit under the cap, and returns the names of their batches.
// If none fits while other running processes hold money, it waits for them.
// The error is a *limit.CapReached if some did not fit.
func (d Desk) Submit(ctx context.Context, host Host, prices *params.Prices, calls []Call) (names []string, err error) {
	api, err := host.Connect("")
	if err != nil {
		return nil, err
	}
	mostCalls, mostBytes := api.Limits()
	for parts := Split(calls, mostCalls, mostBytes); len(parts) > 0; {
		intent := &Intent{Format: format, Name: randomName(16), Host: host, Prices: prices}
		sent := 0
		err := d.Ledger.WhenThereIsRoom(ctx, d.Notef, func() (err error) {
			sent, err = d.submit(api, intent, parts[0])
			return err
		})
		if sent > 0 {
			names = append(names, intent.Name)
		}
		if ctx.Err() != nil {
			break
		} else if err != nil {
			return names, err
		}
		if parts[0] = parts[0][sent:]; len(parts[0]) == 0 {
			parts = parts[1:]
		}
	}
	return names, nil
}

func randomName(length int) string { return strings.ToLower(rand.Text()[:length]) }

// submit returns how many calls the provider may now have. Ctrl-C does not break it off.
func (d Desk) submit(api provider.Batches, intent *Intent, calls []Call) (sent int, err error) {
	release, err := d.lock()
	if err != nil {
		return 0, err
	}
	defer release()
	costs := lists.Map(calls, func(call Call) float64 { return call.HighestCost })
	fitting, err := d.Ledger.Hold(d.Study, intent.Name, costs, func(fitting int) error {
		intent.Created = time.Now().UTC()
		intent.HighestCost = lo.SliceToMap(calls[:fitting], func(call Call) (string, float64) { return call.ID, call.HighestCost })
		return d.write(*intent)
	})
	if err != nil { // an intent that was written will be looked for, and abandoned
		return 0, err
	}

	ctx, cancel := context.WithTimeout(context.Background(), transferTime)
	defer cancel()
	lines := lists.Map(calls[:fitting], func(call Call) provider.Line { return call.Line })
	intent.ID, err = api.Submit(ctx, intent.Name, intent.Host.Model, lines)
	if status, isAnswer := errors.AsType[*provider.StatusError](err); isAnswer && status.Code >= 400 && status.Code < 500 {
		return 0, errors.Join(err, d.abandon(intent))
	} else if err != nil { // the batch may have been made all the same, so it will be looked for
		return fitting, err
	}
	d.Notef("submitted a batch of %s to %s", words.Count(fitting, "call"), intent.Host)
	return fitting, errors.Join(d.writeID(intent), d.hold(intent))
}

// hold has the ledger count a pending batch, which may have come from another copy of the workspace.
func (d Desk) hold(intent *Intent) error {
	if intent.ID == "" {
		return d.book(intent.Name, limit.Intended, intent.highestCost())
	}
	return d.book(intent.Name, limit.Submitted, intent.highestCost())
}

func (d Desk) book(name string, stage limit.Stage, dollars float64) error {
	return d.Ledger.Advance(limit.Batch{Name: name, Study: d.Study, Stage: stage, Dollars: dollars})
}

// abandon forgets a batch that was never made.
func (d Desk) abandon(intent *Intent) error {
	if err := d.book(intent.Name, limit.Abandoned, 0); err != nil {
		return err
	}
	return d.removeIntent(intent.Name)
}
