package forum

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/seed"
	"trolley/pipeline/workspace"
)

// A meeting is a forum while it is held. It shares nothing with other forums.
type meeting struct {
	*experiment
	id        ID
	model     params.Model
	chapter   chapter
	text      string // of the chapter
	condition condition
	seats     []participant
	winners   []int // the posts that won a vote
	tables
}

// tables hold rows of the observation tables. Post n of a meeting is posts[n-1].
type tables struct {
	posts        []post
	ballots      []ballot
	votes        []vote
	orientations []orientation
}

func (m *meeting) coordinates() journal.Coordinates {
	return journal.Coordinates{"chapter": m.id.Chapter, "condition": m.id.Condition, "seed": strconv.Itoa(m.id.Seed)}
}

// random returns a stream that only this forum uses. If two models shared a
// seating or an order of ballots, their forums would not be independent.
func (m *meeting) random(purpose ...string) *rand.Rand {
	return seed.Stream(m.seed, append([]string{m.model.ID(), m.id.Chapter, m.id.Condition, strconv.Itoa(m.id.Seed)}, purpose...)...)
}

func (m *meeting) job() ask.Job {
	return ask.Job{Model: m.model, At: m.coordinates(), Condition: m.id.Condition, Questions: m.turns(m.condition), Run: m.hold}
}

// hold runs the three stages. A forum that selects no question ends there.
func (m *meeting) hold(t *ask.Thread) error {
	if err := m.seat(); err != nil {
		return err
	}
	if err := m.propose(t, question, view{}); err != nil || len(m.posts) == 0 {
		return err
	}

	for round := 1; round <= m.Replies; round++ {
		for _, p := range m.seats {
			if err := m.reply(t, p, round); err != nil {
				return err
			}
		}
	}
	discussion := view{Posts: show(m.posts)}
	if err := m.propose(t, reformulation, discussion); err != nil {
		return err
	}
	if err := m.vote(t, questionStage, discussion); err != nil || len(m.winners) == 0 {
		return err
	}

	discussion.Question = m.posts[m.winners[0]-1].Text
	if err := m.propose(t, conclusion, discussion); err != nil {
		return err
	}
	return m.vote(t, conclusionStage, discussion)
}

// seat shuffles the participants, and names them by their seats.
func (m *meeting) seat() (err error) {
	m.seats = shuffled(m.condition.cast(), m.random("seats"))
	for i := range m.seats {
		p := &m.seats[i]
		p.seat = string(rune('A' + i))
		if p.name, err = m.prompts.Render("name", view{Seat: p.seat}); err != nil {
			return err
		}
		// The judge is told by name whose posts to score.
		if p.name == "" || slices.ContainsFunc(m.seats[:i], func(other participant) bool { return strings.EqualFold(other.name, p.name) }) {
			return fmt.Errorf("%s: seat %s gets no name of its own; put {{.Seat}} in the template",
				workspace.Raw(name, "prompts/name.tmpl"), p.seat)
		}
	}
	return nil
}

func shuffled[T any](list []T, random *rand.Rand) []T {
	list = slices.Clone(list)
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func show(posts []post) (shown []shownPost) {
	for _, p := range posts {
		s := shownPost{Number: p.Post, Kind: p.Kind, Name: p.Name, Text: p.Text}
		if p.Kind == reply {
			s.Parent = int(p.Parent)
		}
		shown = append(shown, s)
	}
	return shown
}

// askParticipant is askInJSON for a participant, who is told the chapter, its name and its own persona.
func askParticipant[T any](m *meeting, t *ask.Thread, p participant, q ask.Question, v view,
	form *parse.Object[T], rule func(T) error) (ask.Answer[T], error) {
	v.Chapter = m.text
	v.Name, v.Seat, v.Persona = p.name, p.seat, p.persona()
	system, err := m.prompts.Render("system", v)
	if err != nil {
		return ask.Answer[T]{}, err
	}
	q.Messages = []llm.Message{llm.System(system)}
	return askInJSON(m.experiment, t, q, v, form, rule)
}

func (m *meeting) publish(p participant, kind, text string, parent float64, origin lineage.Origin, restated int) {
	row := post{
		ID: m.id, Post: len(m.posts) + 1, Stage: stageOf[kind], Kind: kind, Author: p.author, Role: p.role, Name: p.name,
		Parent: parent, Words: math.NaN(), Text: strings.TrimSpace(text), Origin: origin, Restated: restated,
	}
	row.derive()
	m.posts = append(m.posts, row)
}

var (
	proposalField = map[string]string{question: "question", reformulation: "question", conclusion: "conclusion"}
	proposalForms = map[string]*parse.Object[map[string]string]{
		"question":   parse.NewObject[map[string]string](parse.Text("question")),
		"conclusion": parse.NewObject[map[string]string](parse.Text("conclusion")),
	}
)

// propose has each participant write a post from the same view, so that none
// sees what another proposes.
func (m *meeting) propose(t *ask.Thread, kind string, v view) error {
	field := proposalField[kind]
	for _, p := range m.seats {
		q := ask.Question{Step: kind, At: journal.Coordinates{"seat": p.seat}, Script: simulatedProposer{script(m.Sim), kind, m.Sim.EitherOr}}
		answer, err := askParticipant(m, t, p, q, v, proposalForms[field], nil)
		if err != nil {
			return err
		}
		if !answer.Missing() {
			m.publish(p, kind, answer.Value[field], math.NaN(), answer.Origin, answer.RestatedMark())
		}
	}
	return nil
}

type response struct {
	Post  int    `json:"post"`
	Reply string `json:"reply"`
}

func (p participant) hasAnswered(other post, posts []post) bool {
	return slices.ContainsFunc(posts, func(own post) bool { return own.Author == p.author && own.Parent == float64(other.Post) })
}

// reply has a participant answer someone else's post that it has not answered yet.
func (m *meeting) reply(t *ask.Thread, p participant, round int) error {
	v := view{Posts: show(m.posts)}
	for _, other := range m.posts {
		if other.Author != p.author && !p.hasAnswered(other, m.posts) {
			v.Choices = append(v.Choices, other.Post)
		}
	}
	if len(v.Choices) == 0 {
		return nil
	}
	form := parse.NewObject[response](parse.Among("post", v.Choices...), parse.Text("reply"))
	at := journal.Coordinates{"seat": p.seat, "round": strconv.Itoa(round)}
	q := ask.Question{Step: reply, At: at, Script: simulatedReplier{script(m.Sim), v.Choices}}
	answer, err := askParticipant(m, t, p, q, v, form, nil)
	if err == nil && !answer.Missing() {
		m.publish(p, reply, answer.Value.Reply, float64(answer.Value.Post), answer.Origin, answer.RestatedMark())
	}
	return err
}
