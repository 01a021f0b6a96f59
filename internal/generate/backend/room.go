package backend

import (
	"errors"

	"trolley/internal/generate/provider"
	"trolley/internal/generate/settings"
	"trolley/pipeline/params"
)

// roomFor returns the max_tokens that a model gets if it reasons.
func roomFor(m params.Model) int {
	if provider.IsSelfHosted(m.Provider) {
		return min(settings.Room, m.Limits.ContextTokens/2) // the prompt needs the rest
	}
	if listing, _ := provider.Lookup(m.Provider, m.Model); listing.MaxOutput > 0 {
		return min(settings.Room, listing.MaxOutput)
	}
	return settings.Room
}

// buyWithRoom buys a reply with settings that the model's other calls keep. If reasoning uses up
// its tokens, that reply is journaled as void, and this call alone is asked again with a higher max_tokens.
func (r Real) buyWithRoom(c Call, request *Request) (Result, error) {
	roomier := request.Wish.Roomier(request.Settings, roomFor(c.Model))
	if len(roomier) == 0 {
		return r.buy(request, Terms{})
	}
	void, _, err := r.Journal.FindVoid(request.Key())
	if err != nil {
		return Result{}, err
	}
	spent := 0.0
	if !settings.RanOutOfRoom(void.Reply) {
		result, err := r.buy(request, Terms{NeedsRoom: settings.RanOutOfRoom})
		if err != nil || result.Void == "" {
			return result, err
		}
		spent = result.Spent
		r.tellOnce(request, "room", "%s reasons on some prompts until its %d tokens are used up, so those are asked again with a higher max_tokens",
			c.Model.Name, request.Settings.Sampling.MaxTokens)
	}
	result, err := r.buyFirstAccepted(c, roomier)
	if errors.Is(err, ErrNotRecorded) { // the model takes no more, so a reply that is cut off has to stand
		result, err = r.buy(request, Terms{})
	}
	result.Spent += spent
	return result, err
}

// buyFirstAccepted returns the reply to a call with the first of some settings that are not rejected, or ErrNotRecorded.
func (r Real) buyFirstAccepted(c Call, candidates []settings.Settings) (Result, error) {
	r.othersPass = false // here a rejection is about the settings
	for _, s := range candidates {
		request, err := c.with(s)
		if err != nil {
			return Result{}, err
		}
		result, err := r.Journal.findOr(request, func() (Result, error) { return r.buy(request, Terms{}) })
		if rejected, isRejection := errors.AsType[*rejection](err); !isRejection {
			return result, err
		} else if !settings.IsAboutRequest(rejected.error) {
			return result, r.Stops.Stop(c.Model, ofModel(c.Model, rejected.error))
		}
	}
	return Result{}, ErrNotRecorded
}
