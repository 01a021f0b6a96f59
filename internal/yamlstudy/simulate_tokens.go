package yamlstudy

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/llm"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/parse"
)

// Tokens implements llm.TokenScript. The answer is one token, with the chances from which Say draws it.
func (r respondent) Tokens(model, text string) []llm.Token {
	spellings := r.Spellings
	if spellings == nil {
		spellings = lo.Times(r.Points, func(steps int) string { return strconv.Itoa(r.Lowest + steps) })
	}
	label := parse.Line(r.Label, "")
	if r.JSON {
		label = sim.JSON(r.Label) + lo.Ternary(r.Spellings == nil, `:`, `:"`)
	}
	at := strings.LastIndex(text, label)
	if at < 0 {
		return []llm.Token{{Text: text}}
	}
	before, rest := text[:at+len(label)], text[at+len(label):]
	var written llm.Token
	for i, chance := range r.chances(model) {
		if chance == 0 {
			continue
		}
		token := llm.Token{Text: spellings[i], LogProb: withoutRoundingError(math.Log(chance))}
		written.Alternatives = append(written.Alternatives, token)
		if strings.HasPrefix(rest, token.Text) {
			written.Text, written.LogProb = token.Text, token.LogProb
		}
	}
	return []llm.Token{{Text: before}, written, {Text: rest[len(written.Text):]}}
}

// quantiles is how many equally likely values stand for the noise of a draw.
const quantiles = 500

// chances returns the probability with which draw gives each answer, in the order shown.
func (r respondent) chances(model string) []float64 {
	chances := make([]float64, r.Points)
	mean, shift, place := r.tendency(model)
	if stuck, atHighest := r.Stuck(place); stuck {
		chances[r.stepsAt(math.Inf(lo.Ternary(atHighest, 1, -1)))] = 1
	} else {
		repeats := lo.FromPtr(r.Repeats)
		chances[r.stepsAt(mean+sim.Logistic(place.Usual()))] = repeats
		for i := range quantiles {
			u := (float64(i) + 0.5) / quantiles
			chances[r.stepsAt(mean+shift+math.Log(u/(1-u)))] += (1 - repeats) / quantiles
		}
	}
	if r.Backwards {
		slices.Reverse(chances)
	}
	return chances
}
