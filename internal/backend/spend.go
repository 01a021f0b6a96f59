package backend

import (
	"context"
	"errors"
	"fmt"

	"trolley/pipeline/llm"
	"trolley/pipeline/llm/wire"
	"trolley/pipeline/params"
)

// What a chat template or a provider adds to a prompt, at the most.
const tokensPerMessage, tokensPerCall = 16, 512

// A Budget is what the user has allowed to be spent.
type Budget struct {
	Counted bool         // there is a workspace to keep the count in
	Cap     *float64     // in dollars; nil is none
	Consent func() error // is asked where there is no cap; nil refuses
}

// MayPay returns an error unless the user has allowed what a paid model's calls cost.
func (b Budget) MayPay(m params.Model) error {
	switch {
	case b.Cap != nil && m.Prices == nil:
		return ofModel(m, fmt.Errorf("the spending cap cannot be held without its prices; list it in params.yaml as "+
			"{provider: %s, model: %q, prices: {input: …, output: …}}, in dollars for a million tokens", m.Provider, m.Model))
	case !b.Counted || b.Cap == nil && b.Consent == nil:
		return ofModel(m, errors.New("its calls cost money; set a cap with spending_cap in params.yaml"))
	case b.Cap == nil:
		return b.Consent()
	}
	return nil
}

// admit waits until a call is within the rates and the cap. The caller must then
// call book once, with what the call used or why it failed.
func (l Live) admit(ctx context.Context, e *endpoint, c *Call) (book func(llm.Usage, error) error, err error) {
	request := c.Request.Request
	size, output := request.Size()+len(request.Schema), request.Sampling.MaxTokens
	if request.Embed != nil {
		output = 0
	}
	// Providers meter a guess like this one; the cap needs a bound, and no token is shorter than a byte.
	metered := size/3 + output
	most := llm.Usage{Input: size + tokensPerMessage*(len(request.Messages)+len(request.Embed)) + tokensPerCall, Output: output}

	correct, err := e.rate.Wait(ctx, metered)
	if err != nil {
		return nil, err
	}
	prices, settle := params.Prices{}, func(float64) error { return nil }
	cost := func(u llm.Usage) float64 { return prices.Cost(float64(u.Input), float64(u.Output)) }
	if e.paid && c.Model.Prices != nil {
		prices = *c.Model.Prices
		if settle, err = l.Servers.Ledger.Reserve(ctx, cost(most)); err != nil {
			return nil, errors.Join(err, correct(0))
		}
		l.Servers.Paid.Store(true)
	}
	if err := l.Journal.Ready(); err != nil {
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
		if err == nil && l.Budget.Cap != nil && cost(used) > cost(most) {
			return ofModel(c.Model, fmt.Errorf("a call used %d tokens in and %d out, where at most %d and %d were possible, so the spending cap "+
				"cannot be held; if the server ignores max_tokens, set the model's token_field, and if its reasoning does, lower thinking",
				used.Input, used.Output, most.Input, most.Output))
		}
		return err
	}, nil
}

// turnedDown reports whether a failure shows that the model did no work.
func turnedDown(failure error) bool {
	if transient, ok := errors.AsType[*llm.Transient](failure); ok {
		return transient.Unbilled
	}
	status, ok := errors.AsType[*wire.StatusError](failure)
	return ok && status.Code != 200 || errors.Is(failure, llm.ErrUnsupported)
}
