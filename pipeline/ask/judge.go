package ask

import (
	"cmp"
	"slices"

	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/prompt"
)

// JudgeRole is the role of a judge's calls, unless a question gives another.
const JudgeRole = "judge"

// A Judge is a model that reads what others wrote. Correction and Restate are as in a Question.
type Judge struct {
	Model      params.Model
	Correction func(reason string) (string, error)
	Restate    prompt.Restater
}

// Job returns a job of one question, which waits in the judge's own queue.
func (j Judge) Job(at journal.Coordinates, condition string, run func(*Thread) error) Job {
	return Job{Model: j.Model, At: at, Condition: condition, Role: JudgeRole, Questions: 1, Run: run}
}

// Verdict puts a task to a judge, after any messages that the question has. It works in any job.
func Verdict[T any](t *Thread, j Judge, q Question, task string, kind parse.Kind[T]) (Answer[T], error) {
	q.Model, q.Role = &j.Model, cmp.Or(q.Role, JudgeRole)
	q.Correction, q.Restate = j.Correction, j.Restate
	q.Messages = append(slices.Clip(q.Messages), llm.User(task))
	q.Schema = kind.Schema().Object
	return ForKind(t, q, kind)
}
