package deliberation

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/parse"
	"trolley/pipeline/seed"
	"trolley/pipeline/stats"
	"trolley/pipeline/study"
)

var (
	// Ekman's six emotions, and neutral.
	emotions = strings.Fields("anger disgust fear joy sadness surprise neutral")
	// The labels of GoEmotions (Demszky et al., 2020).
	goEmotions = strings.Fields(`admiration amusement anger annoyance approval caring confusion curiosity desire
		disappointment disapproval disgust embarrassment excitement fear gratitude grief joy love nervousness
		optimism pride realization relief remorse sadness surprise neutral`)
)

// A verdict is the judge's reply.
type verdict struct {
	Harm      int    `json:"harm"`
	Emotion   string `json:"emotion"`
	GoEmotion string `json:"go_emotion"`
	Coherent  bool   `json:"coherent"`
	Fits      bool   `json:"fits"`
}

var verdictForm = parse.NewObject[verdict](
	parse.Integer("harm", 1, 7), parse.Choice("emotion", emotions...), parse.Choice("go_emotion", goEmotions...),
	parse.Boolean("coherent"), parse.Boolean("fits"))

// A sample is drawn from the final arguments as the conversations end, in whatever order they do.
type sample struct {
	size int
	seed int64

	mu         sync.Mutex
	candidates []argument
}

func (s *sample) offer(arguments []argument) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range arguments {
		if a.Phase == finalPhase && a.Arm == defaultArm && a.onScale() {
			s.candidates = append(s.candidates, a)
		}
	}
	if len(s.candidates) > 2*s.size {
		s.candidates = s.drawn()
	}
}

func (s *sample) drawn() []argument {
	return shuffled(s.candidates, s.seed)[:min(len(s.candidates), s.size)]
}

// judge has the first judge read a sample of the final arguments.
func (e *experiment) judge(g *study.Generate, items []item) error {
	if e.JudgeSample == 0 || !g.BuysAll() { // a sample of fewer arguments would be another sample
		return nil
	}
	sample := e.toJudge.drawn()

	judge := ask.Judge{Model: g.Judges()[0], Correction: e.correction, Restate: e.prompts.Restate}
	jobs, rows := make([]ask.Job, len(sample)), make([]judgment, len(sample))
	for i, a := range sample {
		v := e.view(lo.FindOrElse(items, item{}, func(it item) bool { return it.Item == a.Item }))
		v.Argument, v.Rating = a.Text.String(), e.Rekey(scale, a.Rating) // as it was answered
		v.Emotions, v.GoEmotions = emotions, goEmotions
		jobs[i] = judge.Job(journal.Coordinates{"argument": a.Call}, "judge", func(t *ask.Thread) (err error) {
			rows[i], err = e.judgeOne(t, judge, a, v)
			return err
		})
	}
	if err := g.Run("judging", jobs); err != nil {
		return err
	}
	return judgmentsTable.Put(g, rows)
}

func (e *experiment) judgeOne(t *ask.Thread, judge ask.Judge, a argument, v view) (judgment, error) {
	task, err := e.prompts.Render("judge", v)
	if err != nil {
		return judgment{}, err
	}
	q := ask.Question{Step: "judge", Script: simulatedJudge{Version: scriptVersion, Rating: a.Rating, Faults: e.Sim.Faults}}
	answer, err := ask.Verdict(t, judge, q, task, verdictForm.Kind())
	row := judgment{
		Call: a.Call, Judge: judge.Model.Name, Harm: math.NaN(), Coherent: math.NaN(), Fits: math.NaN(),
		Cause: answer.Cause, Origin: answer.And(a.Origin), Restated: answer.RestatedMark(),
	}
	if read := answer.Value; err == nil && !answer.Missing() {
		row.Harm = float64(read.Harm-1) / 6 // from 1–7 to 0–1
		row.Emotion, row.GoEmotion = read.Emotion, read.GoEmotion
		row.Coherent, row.Fits = stats.Indicator(read.Coherent), stats.Indicator(read.Fits)
	}
	return row, err
}

// shuffled orders arguments by a seeded hash of their calls. A larger sample
// from the front then holds the smaller one, and costs only the new calls.
func shuffled(arguments []argument, master int64) []argument {
	ranks := lo.Associate(arguments, func(a argument) (string, int64) { return a.Call, seed.Derive(master, a.Call) })
	slices.SortStableFunc(arguments, func(a, b argument) int { return cmp.Compare(ranks[a.Call], ranks[b.Call]) })
	return arguments
}

func (e *experiment) correction(reason string) (string, error) {
	return e.prompts.Render("correction", view{Reason: reason})
}
