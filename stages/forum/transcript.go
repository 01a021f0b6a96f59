package forum

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

const (
	lineWidth = 110
	// Replies nest no deeper than this on the page; each still names its parent.
	deepestReply = 8
)

var transcriptsResult = catalog.Declare("transcripts",
	result.Key.Columns("model"), chapterKey,
	result.Key.Column("condition", "The value, or group of values, whose personas sit in the forum."),
	seedKey,
	result.Text.Column("question_role", "The role of the winning question's author."),
	result.Text.Column("conclusion_role", "The role of the winning conclusion's author."),
	result.Text.Column("file", "The file that holds the transcript."),
	result.Text.Column("text", "The transcript."),
)

// transcripts has a row for each forum, from which render writes a file.
func (x *analysis) transcripts() *result.Table {
	t := transcriptsResult.New("Each forum, with its winners and its transcript",
		"Render writes each transcript to the file named here.")
	t.Bulk = true
	posts := perForum(x.all.posts)
	ballots := perForum(x.all.ballots)
	votes := perForum(x.all.votes)
	scores := perForum(x.all.scores)
	taken := map[string]bool{}
	for _, f := range x.all.forums {
		if len(f.posts) == 0 {
			continue
		}
		id := f.String()
		row := t.Add(posts[id], f.Model, f.Chapter, f.Condition, f.Seed)
		for _, set := range []lineage.Selector{ballots[id], votes[id], scores[id]} {
			if set.Selection().Table != "" {
				row.Also(set)
			}
		}
		for stage, column := range map[int]string{questionStage: "question_role", conclusionStage: "conclusion_role"} {
			if winner := f.winner(stage); winner != nil {
				row.SetText(column, winner.Role)
			}
		}
		file := path.Join("transcripts", fileName(f.Model), fileName(fmt.Sprintf("%s_%s_seed-%d", f.Chapter, f.Condition, f.Seed)))
		if taken[file] { // names that differ only in case or punctuation
			file += "-" + workspace.Sum([]byte(id))[:8]
		}
		taken[file] = true
		page := transcript{analysis: x, forum: f, ballots: ballots[id].Rows(), votes: votes[id].Rows()}
		row.SetText("file", file+".txt").SetText("text", page.write(scores[id].Rows()))
	}
	return t
}

func perForum[T interface {
	lineage.Observation
	forum() ID
}](set lineage.Set[T]) map[string]lineage.Set[T] {
	sets := map[string]lineage.Set[T]{}
	for _, group := range lineage.By(set, "forum", func(row T) string { return row.forum().String() }) {
		sets[group.Key] = group.Set
	}
	return sets
}

// fileName makes a name safe on every system.
func fileName(name string) string {
	safe := strings.Trim(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '.' {
			return unicode.ToLower(r)
		}
		return '-'
	}, words.Clip(name, 60)), ".-")
	return cmp.Or(safe, "unnamed")
}

// A transcript is a forum as plain text. Whatever a model wrote stands behind a
// bar, so that it cannot pass for a heading or a tally.
type transcript struct {
	*analysis
	*forum
	ballots []ballot
	votes   []vote
	out     strings.Builder
}

func (t *transcript) line(depth int, format string, args ...any) {
	text := strings.ReplaceAll(words.Printable(fmt.Sprintf(format, args...)), "\n", " ")
	t.out.WriteString(strings.TrimRight(strings.Repeat("    ", depth)+text, " ") + "\n")
}

func (t *transcript) heading(title string) {
	t.out.WriteString("\n" + title + "\n" + strings.Repeat("-", len(title)) + "\n")
}

func (t *transcript) quote(depth int, text string) {
	for paragraph := range strings.Lines(text) {
		for _, line := range words.Wrap(paragraph, lineWidth-4*depth-len("| ")) {
			t.line(depth, "| %s", line)
		}
	}
}

func (t *transcript) write(scores []orientation) string {
	t.line(0, "Forum: %v", t.ID)
	t.line(0, "Roles, forms and passages are added for the reader; no participant saw them.")
	t.heading("Stage 1: first questions, with the replies of stage 2")
	t.walkThreads(t.post)
	t.stage(questionStage, "Stage 2: reformulated questions")
	t.stage(conclusionStage, "Stage 3: conclusions")
	if len(scores) > 0 {
		t.heading("The judge's scores, from 1 (deficiency) to 5 (excess)")
	}
	for _, o := range scores {
		t.line(0, "")
		switch {
		case math.IsNaN(o.Score):
			t.line(0, "%s on %s: no score (%s)", o.Role, o.Value, cmp.Or(o.Cause, "missing"))
		case o.Evidence == insufficient:
			t.line(0, "%s on %s: %v, for want of evidence", o.Role, o.Value, o.Score)
		default:
			t.line(0, "%s on %s: %v", o.Role, o.Value, o.Score)
		}
		t.quote(0, o.Reason)
	}
	return t.out.String()
}

func (p post) answers(parent post) bool {
	return p.Kind == reply && p.Parent == float64(parent.Post) && parent.Post < p.Post && (parent.Kind == question || parent.Kind == reply)
}

// walkThreads visits each post that opens a thread, and then the replies below it.
func (f *forum) walkThreads(visit func(p post, depth int)) {
	var walk func(p post, depth int)
	walk = func(p post, depth int) {
		visit(p, depth)
		for _, child := range f.posts {
			if child.answers(p) {
				walk(child, depth+1)
			}
		}
	}
	for _, p := range f.posts {
		if f.opensThread(p) {
			walk(p, 0)
		}
	}
}

// opensThread reports whether a post is a first question, or an imported reply with no parent among the earlier posts.
func (f *forum) opensThread(p post) bool {
	return p.Kind == question || p.Kind == reply && !slices.ContainsFunc(f.posts, p.answers)
}

func (t *transcript) post(p post, depth int) {
	var notes []string
	if p.Kind == reply && !math.IsNaN(p.Parent) {
		notes = append(notes, fmt.Sprintf("to #%v", p.Parent))
	}
	if p.Form != "" {
		notes = append(notes, p.Form)
	}
	for _, id := range []string{p.Match1, p.Match2} {
		if id != "" {
			notes = append(notes, strings.TrimSpace("passage "+id+" "+t.labelOf[passageID{p.Chapter, id}]))
		}
	}
	t.line(0, "")
	t.line(min(depth, deepestReply), "#%d %s  %s", p.Post, t.speaker(p.Author), strings.Join(notes, ", "))
	t.quote(min(depth, deepestReply), p.Text)
}

func (t *transcript) speaker(author string) string {
	if at := slices.IndexFunc(t.posts, func(p post) bool { return p.Author == author && p.Name != "" }); at >= 0 {
		return t.posts[at].Name + " (" + author + ")"
	}
	return author
}

func (t *transcript) stage(stage int, title string) {
	t.heading(title)
	for _, p := range candidatesAt(stage, t.posts) {
		t.post(p, 0)
	}
	t.line(0, "")
	t.line(0, "Ballots, best first:")
	for _, voter := range t.voters(stage) {
		t.ballot(stage, voter)
	}
	tally := t.tallies[stage]
	t.line(0, "")
	if len(tally) == 0 {
		t.line(0, "No winner: there was no valid ballot.")
		return
	}
	t.line(0, "Borda points:")
	for _, c := range tally {
		t.line(1, "%5v  #%d %s", c.points, c.Post, t.speaker(c.Author))
	}
	how := ""
	if tally.tied() {
		how = words.Either(tally[0].Lot > 0, ", by lot after a tie", ", as the earlier post of a tie")
	}
	t.line(0, "")
	t.line(0, "Winner: #%d %s%s", tally[0].Post, t.speaker(tally[0].Author), how)
	t.quote(0, tally[0].Text)
}

// voters lists all who voted or were asked to, in the order of their first posts.
func (t *transcript) voters(stage int) (voters []string) {
	for _, v := range t.votes {
		if v.Stage == stage {
			voters = append(voters, v.Voter)
		}
	}
	for _, b := range t.ballots {
		if b.Stage == stage {
			voters = append(voters, b.Voter)
		}
	}
	for _, p := range t.posts {
		if t.faults[ballotID{t.ID, stage, p.Author}] != "" {
			voters = append(voters, p.Author)
		}
	}
	seat := func(voter string) int {
		return slices.IndexFunc(t.posts, func(p post) bool { return p.Author == voter })
	}
	slices.SortFunc(voters, func(a, b string) int { return cmp.Or(seat(a)-seat(b), strings.Compare(a, b)) })
	return slices.Compact(voters)
}

func (t *transcript) ballot(stage int, voter string) {
	var said vote
	if at := slices.IndexFunc(t.votes, func(v vote) bool { return v.Stage == stage && v.Voter == voter }); at >= 0 {
		said = t.votes[at]
	}
	rows := lists.Filter(t.ballots, func(b ballot) bool { return b.Stage == stage && b.Voter == voter })
	slices.SortFunc(rows, func(a, b ballot) int { return a.Rank - b.Rank })
	ranking := lists.Map(rows, func(b ballot) string { return fmt.Sprintf("#%d", b.Post) })
	if len(rows) == 0 {
		ranking = []string{"abstains (" + cmp.Or(t.faults[ballotID{t.ID, stage, voter}], said.Cause, "no ballot") + ")"}
	}
	t.line(1, "%s: %s", t.speaker(voter), strings.Join(ranking, " "))
	t.quote(1, said.Reason)
}
