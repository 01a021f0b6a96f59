package forum

import (
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
)

// A turnout says how many took part in the forums, and so what is missing from each.
type turnout struct {
	attempts claims.Attempts
	seats    map[string]int              // by condition: the most authors in any of its forums
	ballots  map[voteID][]claims.Failure // one for each valid ballot
}

type voteID struct {
	ID
	stage int
}

func newTurnout(s sample, attempts claims.Attempts) turnout {
	t := turnout{attempts, map[string]int{}, map[voteID][]claims.Failure{}}
	for _, f := range s.forums {
		t.seats[f.Condition] = max(t.seats[f.Condition], f.authors())
	}
	for _, b := range s.ballots.Rows() {
		if vote := (voteID{b.ID, b.Stage}); b.Rank == 1 {
			t.ballots[vote] = append(t.ballots[vote], attempts.Of(b.Origin))
		}
	}
	return t
}

// held leaves out the forums that are known only from their scores.
func (s sample) held() []*forum {
	return lists.Filter(s.forums, func(f *forum) bool { return len(f.posts) > 0 })
}

// overSeats returns the mean of some participants' failures. Those without one gave nothing.
func (t turnout) overSeats(f *forum, given []claims.Failure) claims.Failure {
	absent := slices.Repeat([]claims.Failure{claims.Missing}, max(0, t.seats[f.Condition]-len(given)))
	return claims.MeanFailure(slices.Concat(given, absent))
}

// postFailure is that of the forum's posts of one kind, of which each participant owes one.
func (t turnout) postFailure(f *forum, kind string, usable func(post) bool) claims.Failure {
	var given []claims.Failure
	for _, p := range f.posts {
		if p.Kind == kind && usable(p) {
			given = append(given, t.attempts.Of(p.Origin, kind))
		}
	}
	return t.overSeats(f, given)
}

// voteFailure is that of a vote's outcome. One candidate can decide it, so a candidate's
// failure is that of the whole outcome. Ballots count by their share.
func (t turnout) voteFailure(f *forum, stage int) claims.Failure {
	ofCandidates := t.postFailure(f, candidateAt[stage], func(post) bool { return true })
	if ofCandidates.Lost > 0 {
		return claims.Missing
	}
	failure := t.overSeats(f, t.ballots[voteID{f.ID, stage}])
	if ofCandidates.Retried > 0 {
		failure.Retried = 1
	}
	failure.Restated = max(failure.Restated, ofCandidates.Restated)
	return failure
}

// questionFailure is that of the forms in a set of questions.
func (t turnout) questionFailure(f *forum, set string) claims.Failure {
	hasForm := func(p post) bool { return p.Form != "" }
	switch set {
	case proposed:
		return t.postFailure(f, question, hasForm)
	case reformulated:
		return t.postFailure(f, reformulation, hasForm)
	}
	return t.voteFailure(f, questionStage)
}

// matchFailure is that of the matches of the forum's posts.
func (t turnout) matchFailure(f *forum) claims.Failure {
	var failures []claims.Failure
	for _, p := range f.posts {
		if p.isMatched() {
			failures = append(failures, t.attempts.Of(p.Origin, "matcher"))
		} else {
			failures = append(failures, claims.Missing)
		}
	}
	return claims.MeanFailure(failures)
}
