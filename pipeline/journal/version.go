package journal

import (
	"cmp"
	"slices"

	"trolley/pipeline/lists"
)

// A version is one that a model reported.
type version struct {
	name string
	time int64 // of the first such reply
}

// Version returns the version that a model first reported, or "".
func (j *Journal) Version(provider, model string) string {
	if known := j.Versions(provider, model); len(known) > 0 {
		return known[0]
	}
	return ""
}

// Versions returns every version that a model's usable replies reported, the earliest first.
func (j *Journal) Versions(provider, model string) []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return lists.Map(j.versions[provider+"/"+model], func(v version) string { return v.name })
}

// Versions is Journal.Versions for the journal in a folder, which may be absent. It writes nothing there.
func Versions(folder, provider, model string) ([]string, error) {
	j, err := Open(folder, ignore)
	if err != nil {
		return nil, err
	}
	return j.Versions(provider, model), j.Close()
}

func (j *Journal) rememberVersion(model string, v version) {
	known := j.versions[model]
	same := func(other version) bool { return other.name == v.name }
	if at := slices.IndexFunc(known, same); v.name == "" || at >= 0 && known[at].time <= v.time {
		return
	}
	known = append(slices.DeleteFunc(known, same), v)
	slices.SortStableFunc(known, func(a, b version) int { return cmp.Compare(a.time, b.time) })
	j.versions[model] = known
}
