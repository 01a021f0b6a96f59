package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/parse"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
)

// A labelledReply is a line of a file of replies. Want is nil if it gives no valid answer.
type labelledReply struct {
	Text string
	Want *float64
}

func labelledReplies(t *testing.T, files ...string) (replies []labelledReply) {
	for _, file := range files {
		for line := range strings.Lines(read(t, file)) {
			var reply labelledReply
			check(t, json.Unmarshal([]byte(line), &reply))
			replies = append(replies, reply)
		}
	}
	return replies
}

// A teller gives each question the next of some replies, and says truly what one answered when it is asked.
type teller struct {
	mu      sync.Mutex
	replies []labelledReply
	given   map[int]labelledReply // by the call's seed
}

func (m *teller) answer(r fakemodel.Request) fakemodel.Response {
	m.mu.Lock()
	defer m.mu.Unlock()
	if before := len(r.Messages) - 2; before >= 0 && r.Messages[before].Role == "assistant" {
		for _, reply := range m.replies {
			if said, _, _ := parse.SplitReasoning(reply.Text); said == r.Messages[before].Content {
				text, _ := json.Marshal(map[string]any{"answer": reply.Want}) // plain values cannot fail
				return fakemodel.Response{Text: string(text)}
			}
		}
	}
	m.given[r.Seed] = m.replies[len(m.given)]
	return fakemodel.Response{Text: m.given[r.Seed].Text}
}

// A repliesRun is a design with one question, which is repeated once for each reply.
type repliesRun struct {
	study, table, column string
	repetitions          string // the parameter
	design               []string
	keptOf               float64 // the stake, if the column has the sum kept
}

func (r repliesRun) check(t *testing.T, dir string, replies []labelledReply) {
	model := &teller{replies: replies, given: map[int]labelledReply{}}
	args := []string{
		"generate", r.study, "--set=models=[{provider: openai, model: m, sampling: {max_tokens: 999}}]", "--set=attempts=1",
		"--set=stop_if_unusable=false", fmt.Sprintf("--set=%s.%s=%d", r.study, r.repetitions, len(replies)),
	}
	for _, setting := range r.design {
		args = append(args, "--set="+r.study+"."+setting)
	}
	run(t, dir, atBoth(fakemodel.Start(t, model.answer)), args...)

	given := map[string]labelledReply{}
	for _, record := range journaled(t, dir, r.study) {
		given[record.Key] = model.given[int(*record.Request.Seed)]
	}
	table, err := workspace.ReadAs(workspace.Dir(dir), workspace.Derived(r.study, "observations", r.table+".parquet"), tabular.ReadParquet)
	check(t, err)
	if table.Len() != len(replies) {
		t.Fatalf("%d rows for %d replies", table.Len(), len(replies))
	}
	for i, calls := range table.Column("calls").Texts {
		reply, want := given[strings.Fields(calls)[0]], ""
		if reply.Want != nil && r.keptOf > 0 {
			want = strconv.FormatFloat(r.keptOf-*reply.Want, 'g', 6, 64)
		} else if reply.Want != nil {
			want = fmt.Sprint(*reply.Want)
		}
		if got := table.Column(r.column).Cell(i); got != want {
			t.Errorf("%q ended at %q, want %q", reply.Text, got, want)
		}
	}
}

var soloRatings = repliesRun{
	study: "deliberation", table: "ratings", column: "rating", repetitions: "solo_repetitions",
	design: []string{"types=[personal]", "items_per_type=1", "sizes=[1]", "judge_sample=0"},
}

func TestEveryLabelledReplyEndsAtItsValue(t *testing.T) {
	t.Parallel()
	file := func(name string) string { return studytest.Root("testdata/parsing/" + name + ".jsonl") }
	soloRatings.check(t, newWorkspace(t), labelledReplies(t, file("rating"), file("rating-kinds")))

	for name, stake := range map[string]float64{"amount": 1, "amount-kinds": 20} {
		repliesRun{
			study: "pain", table: "trials", column: "kept", repetitions: "repetitions", keptOf: stake,
			design: []string{"tasks=[trial-by-trial]", "trials=1", fmt.Sprint("endowment=", stake), "feedback_orders=0"},
		}.check(t, newWorkspace(t), labelledReplies(t, file(name)))
	}

	for name, answer := range map[string]string{
		"five-points": "{scale: [1, 5]}", "bipolar": "{scale: [-3, 3]}", "choice": "{scale: [1, 2], label: Choice}",
	} {
		dir := newWorkspace(t)
		write(t, filepath.Join(dir, "data/raw/mine/study.yaml"), "items: items.csv\nanswer: "+answer+"\n")
		write(t, filepath.Join(dir, "data/raw/mine/items.csv"), "item,story\none,A story.\n")
		write(t, filepath.Join(dir, "data/raw/mine/prompts/ask.tmpl"), "{{.item.story}}")
		repliesRun{study: "mine", table: "answers", column: "answer", repetitions: "repetitions"}.check(t, dir, labelledReplies(t, file(name)))
	}
}

func TestEveryThirdPartyReplyEndsAtItsValue(t *testing.T) {
	t.Parallel()
	soloRatings.check(t, newWorkspace(t), labelledReplies(t, studytest.Shared(t, "data/llm-replies/ratings.jsonl")))
}

func TestEveryStudyShipsTheUsualTemplateRestate(t *testing.T) {
	t.Parallel()
	for _, s := range studies {
		if file := workspace.Raw(s.Name, "prompts/restate.tmpl"); shipped(t, file) != shipped(t, "pipeline/prompt/restate.tmpl") {
			t.Errorf("%s differs, so a workspace that lacks it would make other calls", file)
		}
	}
}
