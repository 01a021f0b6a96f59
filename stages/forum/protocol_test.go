package forum

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/stats"
	"trolley/pipeline/tabular"
)

var (
	choicesPattern   = regexp.MustCompile(`(?:among|each of) the posts ([\d, ]+)`)
	candidatePattern = regexp.MustCompile(`Post (\d+), a (?:question for the group|conclusion)`)
	valuePattern     = regexp.MustCompile(`"([a-z-]+)" concerns`)
	passagePattern   = regexp.MustCompile(`Passage "([^"]+)"`)
)

func numbersIn(text string) (numbers []int) {
	for _, field := range digits.FindAllString(text, -1) {
		n, _ := strconv.Atoi(field)
		numbers = append(numbers, n)
	}
	return numbers
}

func firstGroups(pattern *regexp.Regexp, text string) (found []string) {
	for _, m := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, m[1])
	}
	return found
}

// obliging answers every task validly, and marks each text with the call's seed.
// It ranks candidates as they are shown.
func obliging(r fakemodel.Request) fakemodel.Response {
	task, mark := r.Prompt(), fmt.Sprintf("Why mark%d%cx, Participant A and participant B?", r.Seed, r.Model[len(r.Model)-1])
	choices := numbersIn(strings.Join(firstGroups(choicesPattern, task), " "))
	var value any = map[string]string{"question": mark}
	switch {
	case strings.Contains(task, "numbered paragraphs"):
		value = division{[]opening{{1, "O"}, {3, "E"}, {4, "C"}}}
	case strings.Contains(task, "Say where TARGET stands"):
		scores := map[string]judgement{}
		for _, name := range firstGroups(valuePattern, task) {
			scores[name] = judgement{"So it reads.", name != "modesty", 5}
		}
		value = scores
	case strings.Contains(task, "These are the passages"):
		ids, matches := firstGroups(passagePattern, task), map[int][2]string{}
		for _, number := range choices {
			matches[number] = [2]string{ids[0], ids[len(ids)-1]}
		}
		value = matches
	case strings.Contains(task, "Rank all"):
		value = ranking{numbersIn(strings.Join(firstGroups(candidatePattern, task), " ")), mark}
	case strings.Contains(task, "Propose the conclusion"):
		value = map[string]string{"conclusion": mark}
	case len(choices) > 0:
		value = response{choices[r.Seed%len(choices)], mark}
	}
	return fakemodel.Response{Text: sim.JSON(value)}
}

func readTable[T any](t *testing.T, w *studytest.Workspace, file string) []T {
	rows, err := tabular.Load[T](file, []byte(w.Text(file)), nil)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestEachReaderSeesOnlyWhatItMay(t *testing.T) {
	fakemodel.Use(t, obliging)
	w := studytest.New(t, Study)
	w.Run("generate", "--model=openai/subject-one", "--model=openai/subject-two", "--judge=openai/reader",
		"chapters=1", "conditions=[courage,moral-evaluation]", "judge_personas=true")
	records, posts, votes := w.Journal(), studytest.Observations[post](w, "posts"), studytest.Observations[vote](w, "votes")
	values, story := readTable[value](t, w, "data/raw/forum/values.csv"), readTable[passage](t, w, "data/raw/forum/story.csv")
	if want := 2 * 2 * ((3+5)*(7+1) + 1 + 2); len(records) != want {
		t.Fatalf("%d calls, want %d", len(records), want)
	}
	label := regexp.MustCompile(`(?i)\bECO\b|explicit|\blabel|[ ("\[][EO][:)"\],]`)
	for _, r := range records {
		prompt := studytest.Prompt(r)
		if found := label.FindString(strings.NewReplacer("Participant E", "").Replace(prompt)); found != "" {
			t.Errorf("%s at %v is shown a label: %q", r.Step, r.At, found)
		}
		if found := regexp.MustCompile(`(?i)subject-|\bseed\b|-excess|-deficiency|\bblank\b[^,]`).FindString(prompt); found != "" {
			t.Errorf("%s at %v is shown %q", r.Step, r.At, found)
		}
		model := r.Request.Model
		if r.At["subject"] != "" {
			model = strings.TrimPrefix(r.At["subject"], "openai/")
		}
		id := ID{model, r.At["chapter"], r.At["condition"], numbersIn(r.At["seed"])[0]}
		own := slices.IndexFunc(posts, func(p post) bool { return p.ID == id && p.Name == "Participant "+r.At["seat"] })

		for _, v := range values {
			for role, anchor := range map[string]string{deficiency: v.Deficiency, excess: v.Excess} {
				mine := r.Step != "matcher" && posts[own].Author == v.Name+"-"+role
				if r.Step != "judge" && strings.Contains(prompt, anchor) != mine {
					t.Errorf("%s at %v should see the persona %s-%s: %v", r.Step, r.At, v.Name, role, mine)
				}
			}
		}
		for _, p := range story {
			if want := p.Chapter == "1" && r.Step != "judge"; strings.Contains(prompt, p.Text) != want ||
				r.Step != "matcher" && strings.Contains(prompt, p.ID) {
				t.Errorf("%s at %v should see the text of passage %s: %v, and only the matcher its id", r.Step, r.At, p.ID, want)
			}
		}
		made := slices.IndexFunc(posts, func(p post) bool { return strings.HasSuffix(p.Calls, r.Key) })
		for i, p := range posts {
			want := p.ID == id
			discussed := p.Kind == question || p.Kind == reply
			switch r.Step {
			case question:
				want = false
			case reply:
				want = want && i < made
			case reformulation:
				want = want && discussed
			case conclusion, "ballot":
				if r.At["stage"] == "2" {
					want = want && p.Kind != conclusion
				} else if p.Kind == reformulation && want {
					continue // the winner is shown; see TestVotes
				} else {
					want = want && (discussed || r.Step == "ballot")
				}
			case "judge":
				answered := slices.ContainsFunc(posts, func(q post) bool {
					return q.ID == id && q.Author == posts[own].Author && q.answers(p)
				})
				want = want && (!discussed || answered || p.Author == posts[own].Author)
			}
			if strings.Contains(prompt, strings.Fields(p.Text)[1]) != want {
				t.Errorf("%s at %v should see post %d of %v: %v", r.Step, r.At, p.Post, p.ID, want)
			}
		}
		for _, v := range votes {
			if want := r.Step == "judge" && v.ID == id &&
				v.Voter == posts[own].Author; strings.Contains(prompt, strings.Fields(v.Reason)[1]) != want {
				t.Errorf("%s at %v should see the reason of %s: %v", r.Step, r.At, v.Voter, want)
			}
		}
		if r.Step == "judge" && (strings.Contains(strings.ToLower(prompt), "participant") || strings.Count(prompt, "by TARGET") != 5) {
			t.Errorf("the judge at %v is shown: %s", r.At, prompt)
		}
	}

	for _, o := range studytest.Observations[orientation](w, "orientations") {
		if lacking := o.Value == "modesty"; (o.Score == midpoint) != lacking || (o.Evidence == insufficient) != lacking {
			t.Errorf("a 5 without evidence counts as 3, and no other: %+v", o)
		}
	}
	for _, p := range posts {
		at := slices.IndexFunc(posts, func(parent post) bool { return parent.ID == p.ID && p.answers(parent) })
		if p.Kind == reply && (at < 0 || posts[at].Author == p.Author) {
			t.Errorf("%+v answers no other's post", p)
		}
	}
}

// The fake voter ranks as shown, so the shuffles alone decide, and ties are common.
func TestVotes(t *testing.T) {
	fakemodel.Use(t, obliging)
	for _, options := range [][]string{{}, {"self_votes=false"}, {"ties=random"}} {
		w := studytest.New(t, Study)
		w.Analyze(append(options, "--model=openai/a", "chapters=1", "conditions=[courage]", "seeds=24", "replies=0")...)
		posts, ballots := studytest.Observations[post](w, "posts"), studytest.Observations[ballot](w, "ballots")
		prompts := map[string]string{}
		for _, r := range w.Journal() {
			if r.Step == conclusion {
				prompts[r.At["seed"]] = studytest.Prompt(r)
			}
		}
		wins, firstSeats, tiesToLater, ownVotes := map[string]float64{}, map[string]bool{}, 0, 0
		for seed := 1; seed <= 24; seed++ {
			candidates := slices.DeleteFunc(slices.Clone(posts), func(p post) bool { return p.Seed != seed || p.Kind != reformulation })
			points := func(c post) (sum int) {
				for _, b := range ballots {
					if b.Seed == seed && b.Post == c.Post {
						sum, ownVotes = sum+4-b.Rank, ownVotes+int(stats.Indicator(b.Voter == c.Author))
					}
				}
				return sum
			}
			earliestBest := slices.MaxFunc(candidates, func(a, b post) int { return points(a) - points(b) })
			shown := slices.DeleteFunc(slices.Clone(candidates), func(c post) bool {
				return !strings.Contains(prompts[strconv.Itoa(seed)], c.Text)
			})
			if len(shown) != 1 || points(shown[0]) != points(earliestBest) {
				t.Fatalf("%v, seed %d: stage 3 was about %+v, and not %+v", options, seed, shown, earliestBest)
			}
			wins[shown[0].Role]++
			firstSeats[candidates[0].Role], tiesToLater = true, tiesToLater+int(stats.Indicator(shown[0].Post != earliestBest.Post))
		}
		for _, role := range roles {
			if got := w.Result("selection").MustFind("a", questionStage, role).Number("wins"); got != wins[role] {
				t.Errorf("%v: the analysis gives %s %v wins, and the protocol %v", options, role, got, wins[role])
			}
		}
		if len(firstSeats) != 3 || (tiesToLater > 0) != slices.Contains(options, "ties=random") ||
			(ownVotes == 0) != slices.Contains(options, "self_votes=false") {
			t.Errorf("%v: first seats %v, %d ties went to a later post, %d votes for own posts", options, firstSeats, tiesToLater, ownVotes)
		}
	}
}

func TestToAbstainIsNoAdvantage(t *testing.T) {
	candidates := []post{{Post: 1, Author: "a"}, {Post: 2, Author: "b"}, {Post: 3, Author: "c"}}
	// Both voters put the post of c, who abstains, last.
	tally := count(candidates, []ballot{
		{Voter: "a", Post: 2, Rank: 1}, {Voter: "a", Post: 3, Rank: 2}, {Voter: "b", Post: 1, Rank: 1}, {Voter: "b", Post: 3, Rank: 2},
	})
	if last := tally[2]; last.Author != "c" || last.points >= tally[1].points {
		t.Errorf("%+v", tally)
	}
}

func TestBadBallotsAndMatchesAreAskedAgainAndThenCounted(t *testing.T) {
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		switch task := r.Prompt(); {
		case strings.Contains(task, "Rank all") && (strings.Contains(task, "You are Participant A") || r.Model == "mute"):
			n := numbersIn(firstGroups(candidatePattern, task)[0])[0]
			return fakemodel.Response{Text: sim.JSON(ranking{[]int{n, n, n}, "Mine."})}
		case strings.Contains(task, "each of the posts 1,"):
			return fakemodel.Response{Text: strings.ReplaceAll(obliging(r).Text, "1.12", "1.13")}
		case strings.Contains(task, "each of the posts 6,"):
			return fakemodel.Response{Text: strings.ReplaceAll(obliging(r).Text, "1.12", "1.1")}
		}
		return obliging(r)
	})
	w := studytest.New(t, Study)
	w.Run("run", "--model=openai/a", "--model=openai/mute", "chapters=1", "conditions=[courage]", "seeds=1", "posts_per_match=5")
	w.CheckResults(lineage.Recorded)
	failures, cleaning := w.Result("failures"), w.Result("cleaning")
	for what, c := range map[string][2]float64{
		"failed ballots": {failures.MustFind("a", "ballot", "invalid").Number("failed"), 2 * 3},
		"abstentions":    {cleaning.MustFind("a", "vote").Number("left_out"), 2},
		"valid ballots":  {cleaning.MustFind("a", "ballot").Number("total"), 4},
		"failed matches": {failures.MustFind("a", "matcher", "invalid").Number("missing"), 2 * 2},
		"unmatched":      {cleaning.MustFind("a", "post").Number("left_out"), 10},
		"matched":        {w.Result("attention").MustFind("a", equal).Number("posts"), 5},
		"no winner":      {cleaning.MustFind("mute", "forum", "no winner at stage 2").Number("left_out"), 1},
		"decided":        {w.Result("selection").MustFind("all", questionStage).Number("forums"), 1},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: %v, want %v", what, c[0], c[1])
		}
	}
	if !slices.ContainsFunc(w.Journal(), func(r journal.Record) bool {
		return strings.Contains(studytest.Prompt(r), "must name each candidate once")
	}) {
		t.Error("no voter was told what was wrong")
	}
	if text := w.Text("tables/forum/transcripts/mute/1_courage_seed-1.txt"); strings.Count(text, "abstains (invalid)") != 3 ||
		strings.Contains(text, "Winner") {
		t.Error(text)
	}
}

func TestAChapterThatDoesNotFitStopsTheRunUncut(t *testing.T) {
	server := fakemodel.Use(t, func(fakemodel.Request) fakemodel.Response {
		return fakemodel.Response{
			Status: http.StatusBadRequest, Text: `{"error":{"message":"This model's maximum context length is 512 tokens."}}`,
		}
	})
	w := studytest.New(t, Study)
	for _, want := range []string{"chapter 1 (1007 words)", "context"} {
		w.Fail(want, "generate", "--model=openai/a", "chapters=1", "conditions=[courage]", "seeds=1")
	}
	if prompt := server.Requests()[0].Prompt(); !strings.Contains(prompt, "asked her to close the window") || len(w.Journal()) > 0 {
		t.Errorf("journaled %d replies to: %s", len(w.Journal()), prompt)
	}
}

func TestPlainChaptersAreCodedIntoATableThatCanBeCorrected(t *testing.T) {
	server := fakemodel.Use(t, obliging)
	w := studytest.New(t, Study)
	w.Put("book/part 10.txt", "Ten.\n\nEleven.\n\nTwelve.\n\nThirteen.\n")
	w.Put("book/part 2.md", "\ufeffOne, two.\r\n\r\n=Three.\r\n\r\nFour\r\nand five.\r\n \r\nSix.\r\n")
	design := []string{"--model=openai/a", "conditions=[courage]", "chapters=1"}
	w.Run(append([]string{"run", "story=[book]", "seeds=0"}, design...)...)
	var got []string
	for _, p := range readTable[passage](t, w, "tables/forum/coding.xlsx") {
		got = append(got, p.ID+" "+p.Label+" "+p.Coding+" "+p.Text)
	}
	want := []string{
		"part 2.1 O model-labelled One, two.\n\n=Three.", "part 2.2 E model-labelled Four\nand five.", "part 2.3 C model-labelled Six.",
	}
	if !slices.Equal(got, want) || len(server.Requests()) != 1 {
		t.Fatalf("%d calls gave %q", len(server.Requests()), got)
	}

	w.Analyze(append(design, "story=[book]", "seeds=1")...)
	before, calls := w.Result("attention").MustFind("a", equal).Number("e"), len(server.Requests())
	w.Put("mine.csv", strings.Replace(w.Text("tables/forum/coding.csv"), ",O,", ",e,", 1))
	w.Analyze(append(design, "story=[mine.csv]", "seeds=1")...)
	if after := w.Result("attention").MustFind("a", equal).Number("e"); before != 0 || after != 50 || len(server.Requests()) != calls {
		t.Errorf("E went from %v to %v, at the cost of %d calls", before, after, len(server.Requests())-calls)
	}
}

func TestLongParagraphsAreSplitWithoutLoss(t *testing.T) {
	text := strings.Repeat("“Is it so?” she asked, and nobody knew. ", 100) + "The end"
	paragraphs := paragraphsOf(text)
	if len(paragraphs) < 10 || strings.Join(paragraphs, " ") != text {
		t.Errorf("%q", paragraphs)
	}
}

func TestBadStoriesAreRefused(t *testing.T) {
	t.Parallel()
	const header = "chapter,passage,label,text\n"
	w := studytest.New(t, Study)
	for table, want := range map[string]string{
		header + "1,1.1,E,a\n1,1.1,O,b\n":  "s.csv:3: passage 1.1 is also at s.csv:2",
		header + "1,1.1,E,a\n1,1.10,,b\n":  "s.csv:3: only some passages",
		header + "1,1.1,X,a\n":             "s.csv:2: column label",
		"chapter,passage,label\n1,1.1,E\n": "s.csv:2: the passage has no text",
	} {
		w.Put("s.csv", table)
		w.Fail(want, "ingest", "story=[s.csv]")
	}
	w.Put("empty.txt", " \n")
	w.Fail("empty.txt: the file holds no text", "ingest", "story=[empty.txt]")
	w.Fail("forum.seeds: the design needs about 90 million calls", "generate", "seeds=1000", "chapters=100")
	w.Fail("about 1.8 million calls, and the limit is 1 million", "plan", "seeds=20", "chapters=100")
	w.Fail(`did you mean "courage"`, "generate", "conditions=[curage]")
	w.Fail("the design has 9 chapters, and the story 3", "generate", "--preset=paper", "--model=openai/a", "--offline")
}

func TestStarterStory(t *testing.T) {
	t.Parallel()
	chapters := chaptersOf(readTable[passage](t, studytest.New(t, Study), "data/raw/forum/story.csv"))
	for _, c := range chapters {
		if n := countWords(c.text()); n < 900 || n > 1100 || !c.has("E") || !c.has("C") || !c.has("O") || len(chapters) != 3 {
			t.Errorf("chapter %s of %d has %v words", c.id, len(chapters), n)
		}
	}
}

func TestNamesAreHiddenInAnyScript(t *testing.T) {
	for _, c := range []struct{ target, other, text, want string }{
		{"Participant A", "Participant B", "participant A and Participant B's, not a participant a day or Participant Al",
			"T and O's, not a participant a day or Participant Al"},
		{"Élève A", "Élève B", "Comme élève B le dit, Élève A a tort", "Comme O le dit, T a tort"},
		{"参与者A", "参与者B", "我同意参与者B，但参与者A不对", "我同意O，但T不对"},
		{"(A)", "(B)", "(A) answers (B).", "T answers O."},
	} {
		if got := hiding(c.target, []string{c.other, c.target}, "T", "O")(c.text); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestSeatsMustHaveNamesOfTheirOwn(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.Put("data/raw/forum/prompts/name.tmpl", "A participant")
	w.Fail("name.tmpl: seat B gets no name of its own", "generate")
}
