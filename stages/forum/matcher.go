package forum

import (
	"slices"
	"strconv"

	"trolley/pipeline/ask"
	"trolley/pipeline/lists"
	"trolley/pipeline/parse"
)

// matcherJob gives each post its two best passages. Every call shows the whole
// forum, and asks about some of its posts.
func (m *meeting) matcherJob() ask.Job {
	batches := slices.Collect(slices.Chunk(m.posts, m.PostsPerMatch))
	return m.assessment("matcher", len(batches), func(t *ask.Thread) error {
		for _, batch := range batches {
			if err := m.match(t, batch); err != nil {
				return err
			}
		}
		return nil
	})
}

// match shows neither the passages' labels, nor the model, the personas or the seed.
func (m *meeting) match(t *ask.Thread, batch []post) error {
	v := view{Passages: m.chapter.shown(), Posts: show(m.posts)}
	ids := lists.Map(v.Passages, func(p shownPassage) string { return p.ID })
	var properties []parse.Property
	for _, p := range batch {
		v.Choices = append(v.Choices, p.Post)
		properties = append(properties, parse.List(strconv.Itoa(p.Post), parse.Choice("", ids...), 2, 2))
	}
	form := parse.NewObject[map[int][2]string](properties...)
	q := ask.Question{Step: "matcher", At: map[string]string{"post": strconv.Itoa(batch[0].Post)}, Script: m.simulatedMatcher(v.Choices)}
	answer, err := askInJSON(m.experiment, t, q, v, form, func(matches map[int][2]string) error {
		for _, number := range v.Choices {
			if pair := matches[number]; pair[0] == pair[1] {
				return parse.Invalidf(`"%d" names passage %s twice; its two passages must differ`, number, pair[0])
			}
		}
		return nil
	})
	for i := range batch {
		p := &batch[i]
		p.Match1, p.Match2 = answer.Value[p.Post][0], answer.Value[p.Post][1]
		p.Origin = answer.And(p.Origin) // the call that wrote the post stays last
	}
	return err
}
