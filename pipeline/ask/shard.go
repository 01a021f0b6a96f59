package ask

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Shard is one of Count parts of the jobs, numbered from 1. The zero Shard is all of them.
type Shard struct{ Index, Count int }

// NoJobs is the shard that makes no call, and only replays.
var NoJobs = Shard{Count: 1}

// ParseShard reads "I/N". It takes 0 for N, so that I may run from 0 or from 1.
func ParseShard(text string) (Shard, error) {
	first, second, _ := strings.Cut(text, "/")
	index, err1 := strconv.Atoi(first)
	count, err2 := strconv.Atoi(second)
	if err1 != nil || err2 != nil || count < 1 || index < 0 || index > count {
		return Shard{}, errors.New("write it as I/N, with I from 1 to N, such as 2/4")
	}
	if index == 0 {
		index = count
	}
	return Shard{index, count}, nil
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// pick says which jobs are this shard's. Each model's jobs are sorted by length and
// condition and given to the shards in turn, so that all shards get much the same.
func (s Shard) pick(threads []Thread, shuffled []int) (owned []bool) {
	if s.Count == 0 {
		return slices.Repeat([]bool{true}, len(threads))
	}
	longestFirst := func(i, j int) int {
		a, b := threads[i].job, threads[j].job
		return cmp.Or(cmp.Compare(b.Questions, a.Questions), cmp.Compare(a.Condition, b.Condition))
	}
	owned, assigned := make([]bool, len(threads)), map[string]int{}
	for _, i := range slices.SortedStableFunc(slices.Values(shuffled), longestFirst) {
		name := threads[i].job.Model.Name
		owned[i] = assigned[name]%s.Count == s.Index-1
		assigned[name]++
	}
	return owned
}

// Waiting ends a shard's run where it has done its part of a step, and the
// journal lacks another shard's part. It is no failure.
type Waiting struct{ Step string }

func (w *Waiting) Error() string { return fmt.Sprintf("other shards have yet to finish %q", w.Step) }
