package forum

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/samber/lo"

	"trolley/pipeline/ask"
	"trolley/pipeline/guide"
	"trolley/pipeline/raters"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

var readersGuide = guide.Guide{
	Question: "What do models ask when nobody hands them a question?",
	Paper:    "When Models Choose the Question: Pedagogical Constraints in Bottom-Up Multi-Agent Inquiry",
	Label:    label,
	Item:     "chapter",
	Layout:   layOut,
}

// sections has the heading of each step. That of a ballot ends in its stage.
var sections = map[string]string{
	question: "First questions, with their threads", reply: "First questions, with their threads",
	reformulation: "Reformulated questions", "ballot2": "Ballots on the questions",
	conclusion: "Conclusions", "ballot3": "Ballots on the conclusions",
}

// layOut nests the replies in their threads, and marks the winner of each vote.
func layOut(tables guide.Tables) (guide.Layout, error) {
	posts, err1 := rowsOf[post](tables, "posts")
	ballots, err2 := rowsOf[ballot](tables, "ballots")
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	postsOf, ballotsOf := lo.GroupBy(posts, post.forum), lo.GroupBy(ballots, ballot.forum)
	posted := map[string]guide.Turn{}
	for id, posts := range postsOf {
		addPosts(posted, posts, ballotsOf[id])
	}
	return func(calls []ask.Call) []guide.Turn {
		speakers := map[string]string{} // by seat
		for _, call := range calls {
			if turn, isPost := posted[call.Call]; isPost {
				speakers[call.Coordinates()["seat"]] = turn.Speaker
			}
		}
		turns := make([]guide.Turn, len(calls))
		for i, call := range calls {
			at, turn := call.Coordinates(), posted[call.Call]
			turn.Section = sections[call.Step+at["stage"]]
			if turn.Section == "" { // a judge, a matcher or a coder
				turn.Speaker = guide.Role(call)
				turn.Label = words.Either(at["seat"] == "", "", "on seat "+at["seat"])
			} else {
				turn.Speaker = cmp.Or(speakers[at["seat"]], "Seat "+at["seat"])
				turn.Side = guide.Side(at["seat"])
			}
			turns[i] = turn
		}
		return turns
	}, nil
}

// addPosts adds one forum's posts, each under the key of the call that made it.
func addPosts(posted map[string]guide.Turn, posts []post, ballots []ballot) {
	keys := map[float64]string{}
	for _, p := range posts {
		key := raters.LastCall(p.Calls)
		keys[float64(p.Post)] = key
		posted[key] = guide.Turn{
			Speaker: fmt.Sprintf("%s (%s)", cmp.Or(p.Name, p.Author), p.Role), Label: fmt.Sprint("post ", p.Post),
			Under: keys[p.Parent], Field: cmp.Or(proposalField[p.Kind], "reply"),
		}
	}
	cast := lo.GroupBy(ballots, func(b ballot) int { return b.Stage })
	for _, stage := range voteStages {
		standings := count(candidatesAt(stage, posts), cast[stage])
		for place, candidate := range standings {
			turn := posted[raters.LastCall(candidate.Calls)]
			turn.Label += fmt.Sprintf(", %v points", candidate.points)
			if place == 0 {
				turn.Award = words.Either(standings.tied(), "Winner, after a tie", "Winner")
			}
			posted[raters.LastCall(candidate.Calls)] = turn
		}
	}
}

func rowsOf[T any](tables guide.Tables, name string) ([]T, error) {
	table, err := tables(name)
	if table == nil || err != nil {
		return nil, err
	}
	return tabular.ToStructs[T](table)
}
