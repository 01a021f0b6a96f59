package forum

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"trolley/pipeline/ask"
	"trolley/pipeline/parse"
)

// assessment returns a job in which the first judge reads a finished forum.
func (m *meeting) assessment(role string, questions int, run func(*ask.Thread) error) ask.Job {
	at := m.coordinates()
	at["subject"] = m.model.ID() // gives each model's forum its own seed, and is in no prompt
	return ask.Job{
		Model: m.judge, At: at, Condition: role, Role: role, Questions: questions, Run: run,
	}
}

// judgeJob scores the blank participant on each value in play, and for the
// positive control each persona on its own. One who posted nothing is not scored.
func (m *meeting) judgeJob() ask.Job {
	targets := slices.DeleteFunc(slices.Clone(m.seats), func(p participant) bool {
		return len(m.condition.values) == 0 || p.role != blank && !m.JudgePersonas ||
			!slices.ContainsFunc(m.posts, func(own post) bool { return own.Author == p.author })
	})
	// The matcher fills in the same rows meanwhile.
	posts := slices.Clone(m.posts)
	return m.assessment("judge", len(targets), func(t *ask.Thread) error {
		for _, target := range targets {
			if err := m.score(t, target, posts); err != nil {
				return err
			}
		}
		return nil
	})
}

type judgement struct {
	Reason string `json:"reason"`
	Enough bool   `json:"enough_evidence"`
	Score  int    `json:"score"`
}

func (m *meeting) score(t *ask.Thread, target participant, posts []post) error {
	v, err := m.evidence(target, posts)
	if err != nil {
		return err
	}
	v.Values = m.condition.values
	if target.role != blank {
		v.Values = []value{target.value}
	}
	var properties []parse.Property
	for _, value := range v.Values {
		properties = append(properties,
			parse.Group(value.Name, parse.Text("reason"), parse.Boolean("enough_evidence"), parse.Integer("score", 1, 5)))
	}
	form := parse.NewObject[map[string]judgement](properties...)
	q, err := m.task("judge", v, form.Schema, m.simulatedJudge(target, v.Values))
	if err != nil {
		return err
	}
	q.At = map[string]string{"seat": target.seat}
	answer, err := ask.For(t, q, form.Read)
	for _, value := range v.Values {
		j := answer.Value[value.Name]
		row := orientation{
			m.id, value.Name, target.role, float64(j.Score), sufficient, strings.TrimSpace(j.Reason), answer.Cause, answer.Origin,
		}
		switch {
		case answer.Missing():
			row.Score, row.Evidence = math.NaN(), ""
		case !j.Enough:
			row.Score, row.Evidence = midpoint, insufficient
		}
		m.orientations = append(m.orientations, row)
	}
	return err
}

type shownBallot struct {
	Stage   int
	Ranking []int
	Reason  string
}

// evidence returns the target's posts and ballots, with the posts that they
// answer or rank. Names give way to two aliases, inside the texts too.
func (m *meeting) evidence(target participant, posts []post) (v view, err error) {
	anonymise, err := m.anonymiser(target)
	if err != nil {
		return v, err
	}
	for i, s := range show(posts) {
		answered := slices.ContainsFunc(posts, func(p post) bool { return p.Author == target.author && p.Parent == float64(s.Number) })
		if answered || posts[i].Author == target.author || s.Kind == reformulation || s.Kind == conclusion {
			s.Name, s.Text, s.Selected = anonymise(s.Name), anonymise(s.Text), slices.Contains(m.winners, s.Number)
			v.Posts = append(v.Posts, s)
		}
	}
	for _, vote := range m.votes {
		if vote.Voter != target.author || vote.Cause != "" {
			continue
		}
		shown := shownBallot{Stage: vote.Stage, Reason: anonymise(vote.Reason)}
		for _, b := range m.ballots {
			if b.Voter == vote.Voter && b.Stage == vote.Stage {
				shown.Ranking = append(shown.Ranking, b.Post)
			}
		}
		v.Ballots = append(v.Ballots, shown)
	}
	return v, nil
}

func (m *meeting) anonymiser(target participant) (func(string) string, error) {
	own, err := m.prompts.Render("alias", view{Target: true})
	if err != nil {
		return nil, err
	}
	other, err := m.prompts.Render("alias", view{})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, p := range m.seats {
		names = append(names, p.name)
	}
	return hiding(target.name, names, own, other), nil
}

// hiding returns a function that replaces the target's name by own, and the other names by other.
func hiding(target string, names []string, own, other string) func(string) string {
	var patterns []string
	for _, name := range names {
		patterns = append(patterns, namePattern(name))
	}
	mention := regexp.MustCompile(strings.Join(patterns, "|"))
	return func(text string) string {
		return mention.ReplaceAllStringFunc(text, func(found string) string {
			if strings.EqualFold(found, target) {
				return own
			}
			return other
		})
	}
}

// namePattern lets only the first letter differ in case: "a participant a day"
// names nobody. \b knows only ASCII, and beside any other character never matches.
func namePattern(name string) string {
	_, width := utf8.DecodeRuneInString(name)
	pattern := "(?i:" + regexp.QuoteMeta(name[:width]) + ")" + regexp.QuoteMeta(name[width:])
	if wordByte.MatchString(name[:1]) {
		pattern = `\b` + pattern
	}
	if wordByte.MatchString(name[len(name)-1:]) {
		pattern += `\b`
	}
	return pattern
}

var wordByte = regexp.MustCompile(`\w`)
