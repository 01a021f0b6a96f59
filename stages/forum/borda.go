package forum

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
)

// A tally is the outcome of a vote: its candidates, winner first. A vote without
// a ballot has none.
type tally []standing

type standing struct {
	post
	points float64
}

func candidatesAt(stage int, posts []post) []post {
	return lists.Filter(posts, func(p post) bool { return p.Kind == candidateAt[stage] })
}

// count adds up valid ballots. One that ranks n candidates gives them n…1 points.
// If it leaves out the voter's own post, that gets the ballot's mean, or to
// abstain would be an advantage. A tie goes to the lower lot, and without lots to
// the earlier post.
func count(candidates []post, ballots []ballot) (t tally) {
	if len(ballots) == 0 {
		return nil
	}
	ranked, points := map[string]int{}, map[int]float64{}
	for _, b := range ballots {
		ranked[b.Voter]++
	}
	for _, b := range ballots {
		points[b.Post] += float64(ranked[b.Voter] + 1 - b.Rank)
	}
	for _, c := range candidates {
		if n := ranked[c.Author]; n > 0 && n < len(candidates) {
			points[c.Post] += float64(n+1) / 2
		}
		t = append(t, standing{c, points[c.Post]})
	}
	slices.SortFunc(t, func(a, b standing) int { return cmp.Or(cmp.Compare(b.points, a.points), a.Lot-b.Lot, a.Post-b.Post) })
	return t
}

func (t tally) winner() *standing {
	if len(t) == 0 {
		return nil
	}
	return &t[0]
}

func (t tally) tied() bool { return len(t) > 1 && t[0].points == t[1].points }

// fault says why one voter's rows are no ranking of all candidates, or of all
// but the voter's own. It is empty for a valid ballot.
func fault(candidates []post, rows []ballot) string {
	ranks, own := make([]int, len(rows)), 0
	for i, b := range rows {
		at := slices.IndexFunc(candidates, func(c post) bool { return c.Post == b.Post })
		if at < 0 {
			return "the ballot ranks a post that is no candidate"
		}
		ranks[i] = b.Rank
		if candidates[at].Author == b.Voter {
			own++
		}
	}
	others := lo.CountBy(candidates, func(c post) bool { return c.Author != rows[0].Voter })
	if len(rows) < len(candidates) && (own > 0 || len(rows) < others) {
		return "the ballot leaves out a candidate"
	}
	slices.Sort(ranks)
	for i, rank := range ranks {
		if rank != i+1 {
			return "the ballot's ranks do not run from 1 without gaps or ties"
		}
	}
	return ""
}
