package backend

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"trolley/internal/generate/provider"
	"trolley/pipeline/journal"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// A model's name may be an alias, which its provider moves to a new version. A
// reply of the journal's first version has the call's plain key. A reply of any
// other has a key with that version in it, so each is kept, and none is mixed in unasked.

// ofVersion returns the request under the key that has a version in it.
func (r *Request) ofVersion(version string) (*Request, error) {
	versioned := *r
	versioned.record.Request.Version = version
	return &versioned, versioned.record.Identify(r.MasterSeed)
}

// ofAcceptedVersion takes what findKey returned for a plain key. It returns
// a reply of a version that the model's entry accepts, or ErrNotRecorded.
func (j *Journal) ofAcceptedVersion(plain Result, err error) (Result, error) {
	found := err == nil
	if !found && !errors.Is(err, ErrNotRecorded) {
		return plain, err
	}
	m := plain.Model
	known, accepted := j.Versions(m.Provider, m.Model), m.Versions
	if len(accepted) == 0 && len(known) < 2 {
		return plain, err
	}
	if len(accepted) == 0 {
		accepted = known[:1]
	}
	if found && (plain.Reply.Version == "" || slices.Contains(accepted, plain.Reply.Version)) {
		return plain, nil
	}
	if found && len(m.Versions) == 0 { // the journals of two machines were merged
		return plain, ofModel(m, undecided(known))
	}
	for _, version := range accepted {
		request, err := plain.ofVersion(version)
		if err != nil {
			return Result{}, err
		}
		if result, err := j.findKey(request); !errors.Is(err, ErrNotRecorded) {
			return result, err
		}
	}
	for _, version := range accepted {
		if result, err := j.findRival(plain.Request, version); !errors.Is(err, ErrNotRecorded) {
			return result, err
		}
	}
	return Result{Request: plain.Request}, ErrNotRecorded
}

// findRival returns a reply that had the plain key on another machine, where its version was the first.
// It files a copy under the key with the version, since a result names its replies by their keys alone.
func (j *Journal) findRival(plain *Request, version string) (Result, error) {
	outcome, found, err := j.FindRival(plain.Key(), version)
	if err != nil || !found {
		return Result{}, cmp.Or(err, ErrNotRecorded)
	} else if j.ReadOnly {
		return Result{Request: plain, Outcome: outcome}, nil
	}
	versioned, err := plain.ofVersion(version)
	if err != nil {
		return Result{}, err
	}
	return Result{Request: versioned, Outcome: outcome}, j.CopyRival(plain.Key(), version, versioned.record)
}

// versionsAnywhere returns the versions of a model's replies in all studies.
func (j *Journal) versionsAnywhere(m params.Model) []string {
	elsewhere, read := j.elsewhere.Load(m.ID())
	if !read {
		var all []string
		for _, folder := range j.Others {
			versions, _ := journal.Versions(folder, m.Provider, m.Model) // damage there is for that study to report
			all = withVersions(all, versions)
		}
		elsewhere, _ = j.elsewhere.LoadOrStore(m.ID(), all)
	}
	return withVersions(elsewhere.([]string), j.Versions(m.Provider, m.Model))
}

func withVersions(known, more []string) []string {
	all := slices.Clone(known)
	for _, version := range more {
		lists.Include(&all, version)
	}
	return all
}

// nameToAsk returns the name under which a model is asked: its own, or a pinned version's
// once the alias has moved to another version. It is an error if the entry has yet to choose among versions.
func (j *Journal) nameToAsk(m params.Model) (string, error) {
	known := j.versionsAnywhere(m)
	switch {
	case len(m.Versions) == 0 && len(known) > 1:
		return "", undecided(known)
	case len(m.Versions) > 0 && len(known) > 0 && !slices.Contains(m.Versions, known[len(known)-1]) && provider.NamesVersions(m.Provider):
		return m.Versions[len(m.Versions)-1], nil
	}
	return m.Model, nil
}

// checkVersion returns an error if a model's entry does not accept the version of a new reply.
func (j *Journal) checkVersion(m params.Model, version string) error {
	if version == "" {
		return nil
	}
	known := withVersions(j.versionsAnywhere(m), []string{version})
	switch {
	case len(m.Versions) == 0 && len(known) > 1:
		return undecided(known)
	case len(m.Versions) > 0 && !slices.Contains(m.Versions, version):
		return fmt.Errorf("the server answered as %q, which is not among the versions in its entry; that reply is kept, unused. "+
			"Add it to them, or have the server go back%s", version,
			words.Either(provider.NamesVersions(m.Provider), "; the same command will ask for the pinned version by its name", ""))
	}
	return nil
}

// keyedForVersion returns the request under the key that a new reply of some version is to have.
// With an error, it still returns a request.
func (j *Journal) keyedForVersion(r *Request, version string) (*Request, error) {
	first := j.Version(r.Model.Provider, r.Model.Model)
	if version == "" || first == "" {
		return r, nil
	}
	// A reply of a version that the entry does not accept may have taken the plain key.
	_, taken, err := j.FindAnswer(r.Key())
	if err != nil || version == first && !taken {
		return r, err
	}
	return r.ofVersion(version)
}

func undecided(versions []string) error {
	quoted := lists.Map(versions, strconv.Quote)
	return fmt.Errorf("this workspace has its replies in the versions %s, which are not mixed unasked; all are kept. In its entry in %s, either\n"+
		"  pin one:              versions: [%s]\n"+
		"  take another as new:  a second entry, with a name of its own and versions: [%s]\n"+
		"  or accept them all:   versions: [%s], which the outputs then state",
		words.List(quoted), workspace.ParamsFile, quoted[0], quoted[len(quoted)-1], strings.Join(quoted, ", "))
}
