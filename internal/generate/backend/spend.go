package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"trolley/internal/generate/connect"
	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
)

// What a chat template or a provider adds to a prompt, at the most.
const tokensPerMessage, tokensPerCall = 16, 512

// A Budget is what the user has allowed to be spent.
type Budget struct {
	Counted bool         // there is a workspace to keep the count in
	Cap     *float64     // in dollars; nil means no cap
	Consent func() error // is asked where there is no cap; nil refuses
}

// MayPay returns an error unless a model is free, or the user has allowed what its calls cost.
func (b Budget) MayPay(m params.Model) error {
	host := provider.HostOf(m.Provider, m.Model)
	switch {
	// A hosted provider at a local address may be a gateway, which passes the calls on and is billed for them.
	case b.Cap != nil && m.Prices == nil && !m.Simulated() && !host.SelfHosted:
		return ofModel(m, fmt.Errorf("the spending cap cannot be held without its prices, which trolley's table lacks; list it in params.yaml as "+
			"{provider: %s, model: %q, prices: {input: …, output: …}}, in dollars for a million tokens. Prices of 0 say that it is free", m.Provider, m.Model))
	case !connect.Paid(m):
		return nil
	case !b.Counted || b.Cap == nil && b.Consent == nil:
		return ofModel(m, errors.New("its calls cost money; set a cap with spending_cap in params.yaml"))
	case b.Cap == nil:
		return b.Consent()
	}
	return nil
}

func pricesOf(r *Request) params.Prices { return *cmp.Or(r.Model.Prices, &params.Prices{}) }

// mostOf bounds what a live call can use and cost. It takes a token for each byte.
func mostOf(r *Request) (most llm.Usage, highestCost float64) {
	request := r.Content()
	most.Input = request.Size() + len(request.Schema) + tokensPerMessage*(len(request.Messages)+len(request.Embed)) + tokensPerCall
	if request.Embed == nil {
		most.Output = request.Sampling.MaxTokens
	}
	// All of the prompt may be written to the provider's cache, which can cost more.
	written := most
	written.CacheWritten = most.Input
	return most, max(pricesOf(r).Bill(most), pricesOf(r).Bill(written))
}

// admit waits until a call is within the rates and the cap. The caller must then
// call book once, with the reply or the failure. Book returns the dollars that it has booked.
func (l Live) admit(ctx context.Context, e *endpoint, r *Request) (book func(llm.Reply, error) (float64, error), err error) {
	most, highestCost := mostOf(r)
	request := r.Content()
	correct, err := e.rate.Wait(ctx, (request.Size()+len(request.Schema))/3+most.Output) // an estimate, as providers count it
	if err != nil {
		return nil, err
	}
	settle := func(float64) error { return nil }
	if highestCost > 0 && l.Budget.Counted {
		if settle, err = l.Servers.Ledger.Reserve(ctx, highestCost, l.Notef); err != nil {
			return nil, errors.Join(err, correct(0))
		}
		l.Servers.Paid.Store(true)
	}
	if err := l.Journal.Ready(); err != nil {
		return nil, errors.Join(err, correct(0), settle(0))
	}
	return func(reply llm.Reply, failure error) (float64, error) {
		used := reply.Usage
		switch {
		case provider.TurnedDown(failure), reply.Finish == provider.Filtered:
			return 0, errors.Join(correct(0), settle(0))
		case used.Input == 0: // it was lost, or came without counts
			return highestCost, settle(highestCost)
		}
		cost := pricesOf(r).Bill(used)
		if reply.Tier == llm.FlexTier {
			cost = pricesOf(r).DiscountedBill(used)
		}
		err := errors.Join(correct(used.Input+used.Output), settle(cost))
		if err == nil && l.Budget.Cap != nil && cost > highestCost {
			return cost, ofModel(r.Model, fmt.Errorf("a call used %d tokens in and %d out, where at most %d and %d were possible, so the spending cap "+
				"cannot be held; if the server ignores max_tokens, set the model's token_field, and if its reasoning does, lower thinking",
				used.Input, used.Output, most.Input, most.Output))
		}
		return cost, err
	}, nil
}
