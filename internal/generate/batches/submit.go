package batches

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"trolley/internal/generate/limit"
	"trolley/internal/generate/provider"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/words"
)

// A Desk submits a study's batches, and collects them.
type Desk struct {
	Store
	Ledger *limit.Ledger
	Poll   time.Duration // the longest wait between two looks at a batch
	Notef  func(format string, args ...any)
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
// The error is a *limit.CapReached if some did not fit.
func (d Desk) Submit(ctx context.Context, host Host, prices *params.Prices, calls []Call) (names []string, err error) {
	api, err := host.Connect("")
	if err != nil {
		return nil, err
	}
	release, err := d.lock()
	if err != nil {
		return nil, err
	}
	defer release()
	mostCalls, mostBytes := api.Limits()
	for parts := Split(calls, mostCalls, mostBytes); len(parts) > 0 && ctx.Err() == nil; {
		intent := &Intent{Format: format, Name: strings.ToLower(rand.Text()[:16]), Created: time.Now().UTC(), Host: host, Prices: prices}
		sent, err := d.submit(api, intent, parts[0])
		if sent > 0 {
			names = append(names, intent.Name)
		}
		if err != nil {
			return names, err
		}
		if parts[0] = parts[0][sent:]; len(parts[0]) == 0 {
			parts = parts[1:]
		}
	}
	return names, nil
}

// submit returns how many calls the provider may now have. Ctrl-C does not break it off.
func (d Desk) submit(api provider.Batches, intent *Intent, calls []Call) (sent int, err error) {
	// The intent is written first, so that no sum is ever held without a file that explains it.
	if err := d.write(intent); err != nil {
		return 0, err
	}
	costs := lists.Map(calls, func(call Call) float64 { return call.HighestCost })
	fitting, err := d.Ledger.Hold(intent.Name, costs)
	if err != nil {
		return 0, errors.Join(err, d.abandon(intent))
	}
	var lines []provider.Line
	intent.HighestCost = map[string]float64{}
	for _, call := range calls[:fitting] {
		lines = append(lines, call.Line)
		intent.HighestCost[call.ID] = call.HighestCost
	}
	if err := d.write(intent); err != nil {
		return 0, errors.Join(err, d.abandon(intent))
	}

	ctx, cancel := context.WithTimeout(context.Background(), transferTime)
	defer cancel()
	intent.ID, err = api.Submit(ctx, intent.Name, intent.Host.Model, lines)
	if status, isAnswer := errors.AsType[*provider.StatusError](err); isAnswer && status.Code >= 400 && status.Code < 500 {
		return 0, errors.Join(err, d.abandon(intent))
	} else if err != nil { // the batch may have been made all the same, so it will be looked for
		return fitting, err
	}
	d.Notef("submitted a batch of %s to %s", words.Count(fitting, "call"), intent.Host)
	return fitting, d.write(intent)
}

// abandon forgets a batch that was never made.
func (d Desk) abandon(intent *Intent) error {
	if err := d.Ledger.Release(intent.Name, 0); err != nil {
		return err
	}
	return d.remove(intent.Name, intentSuffix)
}
