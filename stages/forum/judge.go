package forum

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"trolley/pipeline/ask"
	"trolley/pipeline/lists"
	"trolley/pipeline/parse"
	"trolley/pipeline/words"
)

// assessment returns a job in which the first judge reads a finished forum.
func (m *meeting) assessment(role string, questions int, run func(*ask.Thread) error) ask.Job {
	at := m.coordinates()
	at["subject"] = m.model.ID() // gives each model's forum its own seed, and is in no prompt
	return ask.Job{Model: m.judge, At: at, Condition: role, Role: role, Questions: questions, Run: run}
}

// judgeJob scores the blank participant on each value in play, and for the
// positive control each persona on its own. One who posted nothing is not scored.
func (m *meeting) judgeJob() ask.Job {
	var targets []participant
	for _, p := range m.seats {
		hasPosted := slices.ContainsFunc(m.posts, func(own post) bool { return own.Author == p.author })
		if hasPosted && len(m.condition.values) > 0 && (p.role == blank || m.JudgePersonas) {
			targets = append(targets, p)
		}
	}
	// A copy, because the matcher writes to the posts while the judge reads them.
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
	q := ask.Question{Step: "judge", At: map[string]string{"seat": target.seat}, Script: m.simulatedJudge(target, v.Values)}
	answer, err := askInJSON(m.experiment, t, q, v, form, nil)
	for _, value := range v.Values {
		j := answer.Value[value.Name]
		row := orientation{
			m.id, value.Name, target.role, float64(j.Score), sufficient, strings.TrimSpace(j.Reason), answer.Cause, answer.Origin,
			answer.RestatedMark(),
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
// answer or rank. Names are replaced by two aliases, inside the texts too.
func (m *meeting) evidence(target participant, posts []post) (v view, err error) {
	own, err1 := m.prompts.Render("alias", view{Target: true})
	other, err2 := m.prompts.Render("alias", view{})
	names := lists.Map(m.seats, func(p participant) string { return p.name })
	anonymise := hiding(target.name, names, own, other)
	for i, s := range show(posts) {
		if posts[i].Author == target.author || target.hasAnswered(posts[i], posts) || s.Kind == reformulation || s.Kind == conclusion {
			s.Name, s.Text = anonymise(s.Name), anonymise(s.Text)
			s.Selected = slices.Contains(m.winners, s.Number)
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
	return v, cmp.Or(err1, err2)
}

// hiding returns a function that replaces the target's name by own, and the other names by other.
func hiding(target string, names []string, own, other string) func(string) string {
	mention := regexp.MustCompile(strings.Join(lists.Map(names, namePattern), "|"))
	return func(text string) string {
		return mention.ReplaceAllStringFunc(text, func(found string) string {
			return words.Either(strings.EqualFold(found, target), own, other)
		})
	}
}

// namePattern matches a name, with its first letter in either case. The rest must be
// exact, so that "a participant a day" is left alone. \b works only beside ASCII letters and digits.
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
