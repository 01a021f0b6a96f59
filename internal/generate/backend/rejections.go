package backend

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"trolley/internal/generate/connect"
	"trolley/internal/generate/provider"
	"trolley/internal/generate/settings"
	"trolley/pipeline/llm"
)

// A server may reject a prompt without saying why. If it goes on taking the step's other
// prompts, that counts as a refusal. If it takes none, the cause is shared, and stops the model.

// A stepRecord is what one model's calls in one step have shown.
type stepRecord struct {
	busy     atomic.Int32            // calls that may yet be answered
	answered atomic.Pointer[Request] // one that has a reply, new or recorded
	lastSent atomic.Int64            // when the latest new reply was asked for, in Unix nanoseconds
	rejected sync.Map                // the places in the design whose prompts count as refused
}

type stepID struct {
	entryID
	step string
}

func (j *Journal) stepOf(c Call) *stepRecord {
	id := stepID{entryOf(c.Model), c.Step}
	s, known := j.steps.Load(id)
	if !known {
		s, _ = j.steps.LoadOrStore(id, new(stepRecord))
	}
	return s.(*stepRecord)
}

func (s *stepRecord) see(result Result) {
	if result.Reply.Finish == provider.Rejected {
		s.rejected.Store(result.At.String(), true)
		return
	}
	s.answered.Store(result.Request)
	if result.Made && result.Reply.Tier != llm.BatchTier {
		s.lastSent.Store(result.Time.UnixNano() - (result.LatencyMS+1)*int64(time.Millisecond))
	}
}

// wasRejected reports whether an earlier attempt at the call's question was.
func (s *stepRecord) wasRejected(c Call) bool {
	if c.Attempt == 1 {
		return false
	}
	_, rejected := s.rejected.Load(c.At.String())
	return rejected
}

// laterCallPasses waits until a call that is sent from now on has a reply, or until no call is under way.
func (s *stepRecord) laterCallPasses(ctx context.Context) bool {
	// Between two calls, a job is not counted as busy.
	const pause, quietPauses = 10 * time.Millisecond, 10
	now := time.Now().UnixNano()
	for quiet := 0; quiet < quietPauses && ctx.Err() == nil; quiet++ {
		time.Sleep(pause)
		if s.lastSent.Load() > now {
			return true
		} else if s.busy.Load() > 0 {
			quiet = 0
		}
	}
	return false
}

// mayBeOwnFault reports whether a rejection may concern a request's prompt alone.
func mayBeOwnFault(r *Request, rejected *rejection) bool {
	// A local server's context can be enlarged, and a recorded refusal would outlast that.
	return provider.MayConcernOneCall(rejected.error, connect.Paid(r.Model)) && !settings.IsBlamed(rejected.error, r.Wish, r.Settings)
}

// afterRejection finds out whether the server takes other prompts, and then answers the call or stops the model.
func (r Real) afterRejection(c Call, step *stepRecord, rejected *rejection) (Result, error) {
	ctx, spent := r.Stops.scopeOf(c.Model).ctx, 0.0
	passes := step.laterCallPasses(ctx)
	if ctx.Err() != nil {
		return Result{}, context.Cause(ctx)
	}
	if earlier := step.answered.Load(); !passes && earlier != nil {
		control := *earlier
		control.void = "this call was made again only to see whether the server, which had rejected another, still took any"
		result, err := r.buy(&control, Terms{Live: true})
		if _, rejectedToo := errors.AsType[*rejection](err); err != nil && !rejectedToo {
			return Result{Spent: result.Spent}, err
		}
		passes, spent = err == nil, result.Spent
	}
	if !passes {
		return Result{Spent: spent}, r.Stops.Stop(c.Model, ofModel(c.Model, rejected.error))
	}
	// In a batch it would be rejected a day later, and need another control.
	r.othersPass, r.staysLive = true, true
	result, err := r.answer(c)
	result.Spent += spent
	return result, err
}

// settle returns what a rejection leads to once no other settings are left to try.
// It returns a *rejection only if it is yet to be seen whether other prompts pass.
func (r Real) settle(request *Request, rejected *rejection, withRemedy error) error {
	if r.othersPass || !mayBeOwnFault(request, rejected) {
		return r.Stops.Stop(request.Model, ofModel(request.Model, withRemedy))
	}
	return &rejection{withRemedy}
}

// refuse journals a rejection as the request's reply.
func (r Real) refuse(request *Request, rejected *rejection) (Result, error) {
	result := request.Answered(provider.RefusalOf(rejected.error), time.Now().UTC(), 0)
	r.tellOnce(request, "rejected", "the server rejects some prompts of %s and takes the others, so those count as refused; the journal has its words",
		request.Model.Name)
	return result, r.Journal.add(result)
}
