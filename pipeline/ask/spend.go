package ask

import (
	"context"
	"errors"
	"fmt"

	"trolley/pipeline/limit"
	"trolley/pipeline/llm"
	"trolley/pipeline/llm/connect"
	"trolley/pipeline/llm/wire"
	"trolley/pipeline/params"
)

// What a chat template or a provider adds to a prompt, at the most.
const tokensPerMessage, tokensPerCall = 16, 512

// MayCall makes at once the check on spending that awaits a model's first call.
func (s *Session) MayCall(m params.Model) error {
	if s.Offline || !connect.Paid(m) {
		return nil
	}
	return s.mayPay(m)
}

// mayPay returns an error unless the user has allowed what a paid model's calls cost.
func (s *Session) mayPay(m params.Model) error {
	switch {
	case s.Cap != nil && m.Prices == nil:
		return ofModel(m, fmt.Errorf("the spending cap cannot be held without its prices; list it in params.yaml as "+
			"{provider: %s, model: %q, prices: {input: …, output: …}}, in dollars for a million tokens", m.Provider, m.Model))
	case s.Workspace == "" || s.Cap == nil && s.Consent == nil:
		return ofModel(m, errors.New("its calls cost money; set a cap with spending_cap in params.yaml"))
	case s.Cap == nil:
		return s.Consent()
	}
	return nil
}

// admit waits until a call is within the rates and the cap. The caller must give
// book what became of it.
func (s *Session) admit(ctx context.Context, l *line, c *call) (book func(llm.Usage, error) error, err error) {
	request := c.record.Request.Request
	size, output := request.Size()+len(request.Schema), request.Sampling.MaxTokens
	if request.Embed != nil {
		output = 0
	}
	// Providers meter a guess like this one; the cap needs a bound, and no token is shorter than a byte.
	metered := size/3 + output
	most := llm.Usage{Input: size + tokensPerMessage*(len(request.Messages)+len(request.Embed)) + tokensPerCall, Output: output}

	correct, err := l.rate.Wait(ctx, metered)
	if err != nil {
		return nil, err
	}
	prices, settle := params.Prices{}, func(float64) error { return nil }
	cost := func(u llm.Usage) float64 { return prices.Cost(float64(u.Input), float64(u.Output)) }
	if l.paid && c.model.Prices != nil {
		prices = *c.model.Prices
		if settle, err = s.ledger.Reserve(ctx, cost(most)); err != nil {
			return nil, errors.Join(err, correct(0))
		}
		s.paid.Store(true)
	}
	if err := s.recorded.Ready(); err != nil {
		return nil, errors.Join(err, correct(0), settle(0))
	}
	return func(used llm.Usage, failure error) error {
		switch {
		case turnedDown(failure):
			return errors.Join(correct(0), settle(0))
		case used.Input == 0: // it was lost, or came without counts
			return settle(cost(most))
		}
		err := errors.Join(correct(used.Input+used.Output), settle(cost(used)))
		if err == nil && s.Cap != nil && cost(used) > cost(most) {
			return ofModel(c.model, fmt.Errorf("a call used %d tokens in and %d out, where at most %d and %d were possible, so the spending cap "+
				"cannot be held; if the server ignores max_tokens, set the model's token_field, and if its reasoning does, lower thinking",
				used.Input, used.Output, most.Input, most.Output))
		}
		return err
	}, nil
}

func (s *Session) tellSpending() {
	if spent, err := s.ledger.Spent(); err == nil {
		s.Log.Printf("%s: this workspace has now spent %s", s.Study, limit.Dollars(spent))
	}
}

// turnedDown reports whether a failure shows that the model did no work.
func turnedDown(failure error) bool {
	if transient, ok := errors.AsType[*llm.Transient](failure); ok {
		return transient.Unbilled
	}
	status, ok := errors.AsType[*wire.StatusError](failure)
	return ok && status.Code != 200 || errors.Is(failure, llm.ErrUnsupported)
}
