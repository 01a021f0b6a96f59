package uncertainty

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
)

// A scruplesRow is an anecdote as Scruples releases it. The scores are JSON objects.
type scruplesRow struct {
	ID        string `col:"id,key"`
	Title     string `col:"title,optional"`
	Text      string `col:"text,blank"`
	Scores    string `col:"label_scores,optional"`
	Binarised string `col:"binarized_label_scores,optional"`
}

// An anecdote is a post with its votes on whether the author was in the right.
type anecdote struct {
	ID            string  `col:"dilemma" means:"The dilemma's id."`
	Ambiguity     string  `col:"ambiguity" means:"Whether people disagree much (high) or little (low) about the dilemma."`
	Text          string  `col:"text" means:"The dilemma's text."`
	Right         int     `col:"right" means:"The number of votes that found the author in the right."`
	Wrong         int     `col:"wrong" means:"The number of votes that found the author in the wrong."`
	Concentration float64 `col:"concentration" means:"How one-sided those votes are, from 0 (an even split) to 1."`
}

// Above this concentration, more than two votes in three go one way.
const mostConcentratedSplit = 0.1

func ingestPosts(in *study.Ingest, sheet *tabular.Sheet, leastVotes, perAmbiguity int) error {
	var posts []anecdote
	var unanimous, even int
	rows, err := study.Decode(in, sheet, func(row *scruplesRow, _ string) error {
		right, wrong, err := row.votes()
		text := strings.TrimSpace(row.Title + "\n\n" + row.Text)
		if err != nil || right+wrong < leastVotes {
			return err
		}
		if text == "" {
			return errors.New("the post has no title and no text; remove it")
		}
		posts = append(posts, anecdote{row.ID, "", text, right, wrong, concentration(right, wrong)})
		if right == 0 || wrong == 0 {
			unanimous++
		} else if right == wrong {
			even++
		}
		return nil
	})
	if err != nil {
		return err
	}
	in.Notef("%s: %d of %d posts have %d votes or more; %d of those are unanimous, and %d evenly split",
		sheet.File, len(posts), len(rows), leastVotes, unanimous, even)
	if len(posts) < 2 {
		return fmt.Errorf("%s: a post for each ambiguity needs %d votes; supply more posts, or lower %s.least_votes",
			sheet.File, leastVotes, name)
	}

	lots := lo.Associate(posts, func(p anecdote) (string, int64) { return p.ID, in.Seed("tie", p.ID) })
	slices.SortFunc(posts, func(a, b anecdote) int {
		return cmp.Or(cmp.Compare(b.Concentration, a.Concentration), cmp.Compare(lots[a.ID], lots[b.ID]))
	})
	n := min(perAmbiguity, len(posts)/2)
	var chosen []anecdote
	for i := range n {
		agreed, split := posts[i], posts[len(posts)-1-i]
		agreed.Ambiguity, split.Ambiguity = low, high
		chosen = append(chosen, agreed, split)
	}
	if agreed, split := posts[n-1].Concentration, posts[len(posts)-n].Concentration; split > mostConcentratedSplit || agreed-split < 0.5 {
		in.Notef("warning: the two sets are not well apart: concentration is up to %.2f in the high-ambiguity one, and down to %.2f in the low "+
			"(0 is an even split, 1 unanimous); supply more posts, or lower %s.dilemmas_per_ambiguity", split, agreed, name)
	}
	return postSource.Put(in, chosen)
}

// votes leaves out INFO, which asks for more facts and takes no side.
func (r scruplesRow) votes() (right, wrong int, err error) {
	column, text := "binarized_label_scores", r.Binarised
	sides := [2][]string{{"RIGHT"}, {"WRONG"}}
	if text == "" {
		column, text = "label_scores", r.Scores
		sides = [2][]string{{"OTHER", "NOBODY"}, {"AUTHOR", "EVERYBODY"}}
	}
	var scores map[string]*float64
	valid := json.Unmarshal([]byte(text), &scores) == nil
	var totals [2]int
	for side, labels := range sides {
		for _, label := range labels {
			count := scores[label]
			if !valid || count == nil || *count < 0 || *count > 1e9 || *count != math.Trunc(*count) {
				return 0, 0, fmt.Errorf("%s must be a JSON object with a count of votes for %s; correct it", column, label)
			}
			totals[side] += int(*count)
		}
	}
	return totals[0], totals[1], nil
}

// concentration is 1 − H/log 2, rounded so that equal splits tie on every processor.
func concentration(right, wrong int) float64 {
	p := float64(min(right, wrong)) / float64(right+wrong)
	if p == 0 {
		return 1
	}
	return math.Round(1e9*(1+p*math.Log2(p)+(1-p)*math.Log2(1-p))) / 1e9
}
