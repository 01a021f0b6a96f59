package report

import (
	"encoding/ascii85"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/gzip"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestNumbersAreWrittenForReading(t *testing.T) {
	for x, want := range map[float64]string{
		8.48485: "8.48", -0.13761: "−0.138", 95.7927: "95.8", -1234567.8: "−1,234,568", -123: "−123",
		0: "0", 0.00042: "0.00042", -1e-9: "0.000",
	} {
		if got := number(x); got != want {
			t.Errorf("%v is written as %s, not %s", x, got, want)
		}
	}
	if got := number(math.NaN()); got != "–" {
		t.Errorf("no number is written as %s", got)
	}
}

func TestAnIntervalThatWouldSquashThePointsRunsOffThePlot(t *testing.T) {
	f := &finding{published: 1, estimate: 0.5, low: -1, high: 1000, Interval: "−1 to 1000"}
	findings, bounds := []*finding{f}, []float64{0}
	p := scaleOf(findings, bounds).plot(findings, bounds)
	// The scale runs from −1 to 4, over 5% to 95% of the width.
	want := mark{X: "32.0%", Y: "21", Low: "5.0%", High: "95.0%", HighOpen: true}
	if p.Marks[0] != want || p.Bounds[0].X != "23.0%" || p.Published[0] != "41.0%" {
		t.Errorf("the plot is %+v", p)
	}
}

func TestAPartOfAnotherReleaseIsNamedWithItsRemedy(t *testing.T) {
	dir := workspace.Dir(t.TempDir())
	must(t, dir.Write("data/derived/pain/report.json", []byte(`{"Study":"pain","Title":"Pain","Claims":"<p>","Details":"<p>"}`)))
	files, err := Front(dir, workspace.Outputs{}, []string{"pain"})
	must(t, err)
	if index := string(files["report/index.html"]); !strings.Contains(index, "trolley render pain") {
		t.Error(index)
	}
}

func TestALongConversationIsStoredOnceAndWhole(t *testing.T) {
	const turns = 40
	folder, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	log, err := journal.Open(folder, func(string) {})
	must(t, err)
	var calls []ask.Call
	var history []llm.Message
	for turn := range turns {
		var reply strings.Builder
		for range 400 {
			fmt.Fprintf(&reply, "%x ", random.Uint32())
		}
		history = append(history, llm.User(fmt.Sprintf("Turn %d.\n\"Go\" on \\", turn)))
		record := &journal.Record{Step: "talk", Attempt: 1}
		record.Request.Messages = history
		record.Reply.Text = reply.String()
		must(t, record.Identify(1))
		must(t, log.Append(record))
		history = append(history, llm.Assistant(reply.String()))
		calls = append(calls, ask.Call{
			Call: record.Key, Job: "j", Model: "m", Role: "subject", Condition: "c", Step: "talk", Attempt: 1, Outcome: ask.Accepted,
		})
	}
	must(t, log.Close())

	var files sync.Map
	part := Part{Study: "s", Calls: tabular.FromStructs(calls), Journals: []string{folder}}
	must(t, part.Write(func(file string, data []byte) { files.Store(file, string(data)) }))
	script, _ := files.Load("report/s/calls/0.js")
	if size, said := len(script.(string)), turns*len(history[1].Content); size > said {
		t.Errorf("%d bytes of replies take %d", said, size)
	}

	digits := strings.NewReplacer("v", `"`, "w", `\`).Replace(strings.Split(script.(string), `"`)[1])
	text, err := gzip.NewReader(ascii85.NewDecoder(strings.NewReader(digits)))
	must(t, err)
	var piece struct {
		Lines []string
		Calls []storedCall
	}
	must(t, json.NewDecoder(text).Decode(&piece))
	last := piece.Calls[turns-1]
	for i, message := range append(last.Sent, storedMessage{"assistant", last.Reply}) {
		var lines []string
		for _, place := range message.Lines {
			lines = append(lines, piece.Lines[place])
		}
		if got := (llm.Message{Role: message.Role, Content: strings.Join(lines, "\n")}); got != history[i] {
			t.Errorf("message %d comes back as %.80q", i, got)
		}
	}
	if len(last.Sent) != len(history)-1 {
		t.Errorf("the last call was sent %d messages", len(last.Sent))
	}
}
