package backend

import (
	"context"

	"trolley/internal/provider"
	"trolley/internal/settings"
	"trolley/pipeline/params"
)

// Fitted gives a call the settings with which the model's replies in the journal were
// made, and replays it if it can. Any other call goes to Otherwise, with the best
// settings known so far.
type Fitted struct {
	Journal   *Journal
	Reparse   bool
	Servers   *Servers
	Otherwise Backend
}

// Answer implements Backend.
func (f Fitted) Answer(ctx context.Context, c *Call) (Outcome, error) {
	if c.Embed != nil {
		return f.Otherwise.Answer(ctx, c)
	}
	c.Wish = c.Model.Wish()
	recorded, frozen := f.Journal.settingsFor(c)
	// There are several if a filter turned down the first call, or if two machines' journals were merged.
	for _, s := range recorded {
		c.use(s)
		if err := c.Identify(); err != nil {
			return Outcome{}, err
		}
		if outcome, found, err := f.Journal.find(c, f.Reparse); found {
			return Outcome{Outcome: outcome}, err
		}
	}
	if frozen {
		c.use(recorded[0])
		return f.Otherwise.Answer(ctx, c)
	}
	list, err := f.Servers.settingsAtStart()
	if err != nil {
		return Outcome{}, err
	}
	c.use(searchFor(list, c).Current)
	return f.Otherwise.Answer(ctx, c)
}

// settingsFor returns the settings of the recorded replies that a call's wish explains.
// If the model has answered with some, the first of those lead, and are frozen.
func (j *Journal) settingsFor(c *Call) (recorded []settings.Settings, frozen bool) {
	var unanswered []settings.Settings
	for _, setup := range j.Setups(c.Model.Provider, c.Model.Model) {
		switch s, explained := c.Wish.Explains(settings.Settings{Sampling: setup.Sampling, Seeded: setup.Seeded, Adapted: setup.Adapted}); {
		case !explained:
		case setup.Answered:
			recorded = append(recorded, s)
		default:
			unanswered = append(unanswered, s)
		}
	}
	return append(recorded, unanswered...), len(recorded) > 0
}

func searchFor(list settings.List, c *Call) *settings.Search {
	listing, _ := provider.Lookup(c.Model.Provider, c.Model.Model)
	return list.Search(c.Study, c.Model.ID(), c.Wish, listing.Thinks, roomFor(c.Model))
}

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
