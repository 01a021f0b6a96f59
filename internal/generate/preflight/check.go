package preflight

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"

	"trolley/internal/generate/backend"
	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/prompt"
	"trolley/pipeline/workspace"
)

// CheckName is used as the study's name in the journal of a check, and for its folder.
const CheckName = "check"

//go:embed prompts
var starterPrompts embed.FS

// A Candidate is a model to check.
type Candidate struct {
	Model params.Model
	// Tuned is the model as a study calls it, by that study's name, where the study sets its sampling.
	Tuned map[string]params.Model
}

// A checker asks one question at a time.
type checker struct {
	session *ask.Session
	prompts *prompt.Set[struct{}]
	page    page

	// Of the model that is being checked.
	last   backend.Result
	spent  float64
	usable int
}

// Check tries each candidate out, and fails if one could not be asked or gave no usable reply.
func Check(ctx context.Context, config ask.Config, candidates []Candidate, out io.Writer) (err error) {
	c := &checker{page: page{out}}
	if c.prompts, err = loadPrompts(config.Workspace); err != nil {
		return err
	}
	// A journal of its own keeps what is paid for, and makes every check a new one.
	config.Recorded = config.Workspace.Path(path.Join(workspace.Runs(CheckName), time.Now().UTC().Format("20060102T150405.000Z")))
	config.Attempts = 1
	config.Observe = func(result backend.Result, _ error) {
		c.last = result
		c.spent += result.Spent
	}
	if c.session, err = ask.Open(config); err != nil {
		return err
	}
	var failures []error
	for _, candidate := range candidates {
		failures = append(failures, c.check(ctx, candidate))
	}
	return errors.Join(append(failures, c.session.Close())...)
}

// loadPrompts first gives the workspace the templates that it lacks.
func loadPrompts(dir workspace.Dir) (*prompt.Set[struct{}], error) {
	names := []string{"plain", "structured"}
	for _, name := range names {
		file := workspace.Raw(CheckName, name+".tmpl")
		if _, err := dir.Read(file); errors.Is(err, fs.ErrNotExist) {
			text, _ := starterPrompts.ReadFile("prompts/" + name + ".tmpl") // it is embedded
			if err := dir.Write(file, text); err != nil {
				return nil, err
			}
		}
	}
	return prompt.Load[struct{}](dir, workspace.Raw(CheckName, ""), "", names...)
}

func (c *checker) check(ctx context.Context, candidate Candidate) error {
	m := candidate.Model
	c.page.model(m)
	if m.Simulated() {
		return nil
	}
	c.spent, c.usable = 0, 0
	job := ask.Job{Model: m, Run: func(t *ask.Thread) error { return c.questions(t, candidate) }}
	err := c.session.Run(ctx, m.Name, []ask.Job{job})
	c.page.cost(m, c.spent)
	if err == nil && c.usable == 0 {
		err = fmt.Errorf("model %s: none of its replies could be used", m.Name)
	}
	return err
}

func (c *checker) questions(t *ask.Thread, candidate Candidate) error {
	rating := parse.Scale{Min: 1, Max: 7}.Rating
	if err := put(c, t, "plain", ask.Question{}, rating); err != nil {
		return err
	}
	c.page.line("version", "%s", cmp.Or(c.last.Reply.Version, "the server reports none"))
	c.page.settings("settings", c.last)
	c.page.reply("plain", c.last)

	form := parse.NewObject[map[string]any](parse.Text("reason"), parse.Integer("rating", 1, 7))
	if err := put(c, t, "structured", ask.Question{Schema: form.Schema}, form.Read); err != nil {
		return err
	}
	c.page.reply("structured", c.last)

	for _, study := range slices.Sorted(maps.Keys(candidate.Tuned)) {
		q := ask.Question{At: journal.Coordinates{"study": study}, Model: new(candidate.Tuned[study])}
		if err := put(c, t, "plain", q, rating); err != nil {
			return err
		}
		c.page.settings(study, c.last)
		c.page.reply("", c.last)
	}
	return nil
}

// put asks the question of a template, and counts the reply if it is usable.
func put[T any](c *checker, t *ask.Thread, template string, q ask.Question, read ask.Reader[T]) error {
	text, err := c.prompts.Render(template, struct{}{})
	if err != nil {
		return err
	}
	q.Step = template
	q.Messages = []llm.Message{llm.User(text)}
	answer, err := ask.For(t, q, read)
	if err == nil && !answer.Missing() {
		c.usable++
	}
	return err
}
