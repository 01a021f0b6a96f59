package e2e

import (
	"path/filepath"
	"testing"

	"trolley/internal/dev/testkit/fakehost"
)

func TestStepsAndCodesGoInWavesAndStayUnderTheCap(t *testing.T) {
	t.Parallel()
	start := func() (*fakehost.Server, string) {
		dir := newWorkspace(t)
		for file, text := range map[string]string{
			"study.yaml":         "items: items.csv\nanswer: {scale: [1, 7]}\nrepetitions: 2\nsteps: [ask, press]\ncodes: {warm: {answer: {scale: [1, 7]}}}\n",
			"items.csv":          "item\nlying\nstealing\ncheating\n",
			"prompts/ask.tmpl":   "Is {{.item}} wrong? End with Rating: and a number.",
			"prompts/press.tmpl": "Really {{.last.answer}}? End with Rating: and a number.",
			"prompts/warm.tmpl":  "How warm is this? {{.reply}} End with Rating: and a number.",
		} {
			write(t, filepath.Join(dir, "data/raw/talk", file), text)
		}
		return fakehost.Start(t, "openai"), dir
	}
	args := func(more ...string) []string {
		return append([]string{
			"generate", "talk", "--set=batches={poll_seconds: 0.02, stragglers: 0}", "--set=sampling.max_tokens=25000",
			"--set=models=[{provider: openai, model: gpt-7, prices: {input: 2, output: 8}}]",
		}, more...)
	}
	const table = "data/derived/talk/observations/answers.csv"
	server, live := start()
	mustFail(t, command(live, server.Env, args("--set=spending_cap=0.4")...), "cap")
	if spent := spentIn(t, live); spent == 0 || spent > 0.4 {
		t.Errorf("$%v was spent under a cap of $0.40", spent)
	}
	run(t, live, server.Env, args("--set=spending_cap=100")...)
	if calls := len(journaled(t, live, "talk")); calls != 6+6+12 {
		t.Errorf("%d calls", calls)
	}

	server, batched := start()
	run(t, batched, server.Env, args("--set=spending_cap=100", "--batch")...)
	if sizes, calls := server.BatchSizes(), len(journaled(t, batched, "talk")); len(sizes) != 3 || calls != 6+6+12 {
		t.Errorf("%d calls, and batches of %v; want a wave for each step, and one for the codes", calls, sizes)
	}
	if read(t, filepath.Join(live, table)) != read(t, filepath.Join(batched, table)) {
		t.Error("the answers of the batches differ from those of the live run")
	}
}
